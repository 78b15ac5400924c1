-- One row per interaction that messages point at, and one per unit for those that point at none.
with

participants as (select * from {{ ref('stg_participants') }}),

-- Joins stay inside a unit, so that a result never depends on which other units a run holds.
messages as (
    select
        sent.*,
        case
            when sent.message_type is null then participants.participant_role
            when sent.message_type = 'INPUT' then 'USER'
            when sent.message_type = 'OUTPUT' then 'AGENT'
        end as sender
    from {{ ref('stg_messages') }} as sent
    left join participants
        on sent.participant_id = participants.participant_id and sent.unit_id = participants.unit_id
),

exchanges as (
    select
        unit_id,
        interaction_id,
        max(session_id) as session_id,
        count(*) as message_count,
        count(*) filter (where sender = 'USER') as user_message_count,
        bool_and(is_trace) as is_trace,
        min(sent_at) as first_sent_at,
        min(ended_at) filter (where sender = 'USER') as asked_at
    from messages
    group by unit_id, interaction_id
),

replies as (
    select
        exchanges.unit_id,
        exchanges.interaction_id,
        min(messages.started_at) as started_at,
        max(messages.ended_at) as ended_at
    from exchanges
    inner join messages
        on
            exchanges.interaction_id = messages.interaction_id
            and exchanges.unit_id = messages.unit_id
    where messages.sender = 'AGENT' and exchanges.asked_at <= messages.started_at
    group by exchanges.unit_id, exchanges.interaction_id
)

select
    exchanges.interaction_id,
    exchanges.session_id,
    exchanges.message_count,
    exchanges.user_message_count,
    exchanges.first_sent_at,
    exchanges.asked_at,
    {{ elapsed_ms('exchanges.asked_at', 'replies.started_at') }} as ttfr_ms,
    {{ elapsed_ms('exchanges.asked_at', 'replies.ended_at') }} as ttlt_ms,
    exchanges.is_trace,
    exchanges.unit_id
from exchanges
left join replies
    on exchanges.interaction_id = replies.interaction_id and exchanges.unit_id = replies.unit_id
