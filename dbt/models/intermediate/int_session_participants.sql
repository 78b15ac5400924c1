-- One row per session that has participants: its agent and its user.
with

participants as (select * from {{ ref('stg_participants') }} where session_id is not null),

-- USER rows name the agent too, and some sessions have no AGENT row.
agents as (
    select
        session_id,
        agent_name,
        agent_version,
        agent_type,
        row_number() over (
            partition by session_id
            order by
                case when participant_role = 'AGENT' then 0 else 1 end,
                started_at nulls last,
                participant_id
        ) as preference
    from participants
    where agent_name is not null
),

users as (
    select
        session_id,
        actor_id,
        row_number() over (
            partition by session_id order by started_at nulls last, participant_id
        ) as preference
    from participants
    where participant_role = 'USER' and actor_id is not null
),

sessions as (
    select
        session_id,
        count(*) as participant_count,
        bool_or(is_draft) as is_draft,
        min(started_at) as started_at
    from participants
    group by session_id
)

select
    sessions.session_id,
    agents.agent_name,
    agents.agent_version,
    agents.agent_type,
    users.actor_id as user_id,
    sessions.participant_count,
    sessions.is_draft,
    sessions.started_at
from sessions
left join agents on sessions.session_id = agents.session_id and agents.preference = 1
left join users on sessions.session_id = users.session_id and users.preference = 1
