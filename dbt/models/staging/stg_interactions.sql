-- One row per interaction of the touched units.
select
    interaction_id,
    session_id,
    upper(interaction_type) as interaction_type,
    topic as versioned_topic,
    {{ known_time('started_at') }} as started_at,
    {{ known_time('ended_at') }} as ended_at,
    coalesce(data_source = 'trace', false) as is_trace,
    unit_id
from {{ source('lake', 'interactions') }}
