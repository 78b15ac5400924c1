-- One row per participant row of the touched units. Some orgs repeat them for every turn.
select
    participant_id,
    session_id,
    upper(role) as participant_role,
    {{ long_id('actor_id') }} as actor_id,
    agent_name,
    agent_version,
    agent_type,
    coalesce(lower(agent_version) = 'v0' or actor_id like 'PlannerPreview%', false) as is_draft,
    {{ known_time('started_at') }} as started_at,
    unit_id
from {{ source('lake', 'participants') }}
