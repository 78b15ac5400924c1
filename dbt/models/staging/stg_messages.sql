-- One row per message of the touched units, from its first moment to its last.
with

messages as (
    select
        message_id,
        interaction_id,
        session_id,
        participant_id,
        message_type,
        {{ known_time('sent_at') }} as sent_at,
        {{ known_time('started_at') }} as started_at,
        {{ known_time('ended_at') }} as ended_at,
        coalesce(data_source = 'trace', false) as is_trace,
        unit_id
    from {{ source('lake', 'messages') }}
)

select
    message_id,
    interaction_id,
    session_id,
    participant_id,
    upper(message_type) as message_type,
    sent_at,
    -- Only voice and streamed messages have a start and an end. Engines disagree on least(NULL).
    least(coalesce(started_at, sent_at), coalesce(sent_at, started_at)) as started_at,
    greatest(coalesce(ended_at, sent_at), coalesce(sent_at, ended_at)) as ended_at,
    is_trace,
    unit_id
from messages
