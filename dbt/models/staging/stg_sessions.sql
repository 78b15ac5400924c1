-- One row per session row of the touched units.
select
    session_id,
    channel,
    {{ long_id('messaging_session_id') }} as messaging_session_id,
    voice_call_id,
    end_type,
    coalesce(data_source = 'trace', false) as is_trace,
    {{ known_time('started_at') }} as started_at,
    {{ known_time('ended_at') }} as ended_at
from {{ source('lake', 'sessions') }}
