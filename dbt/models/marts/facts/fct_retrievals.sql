-- One row per search of knowledge that Salesforce has rated, in a session.
with

turns as ({{ touched_rows(ref('fct_turns')) }}),

rated as (
    select
        retrievals.*,
        turns.turn_id,
        turns.topic,
        coalesce(turns.started_at, retrievals.scored_at) as started_at
    from {{ source('lake', 'retrievals') }} as retrievals
    left join {{ ref('int_call_turns') }} as calls
        on retrievals.request_id = calls.request_id and retrievals.unit_id = calls.unit_id
    left join turns on calls.turn_id = turns.turn_id and calls.unit_id = turns.unit_id
)

select
    rated.retrieval_id, rated.session_id, rated.turn_id, rated.topic, rated.retriever,
    rated.faithfulness, rated.answer_relevance, rated.context_precision,
    -- Either alone is another fault: a search that returns too much, or a reply that ignores it.
    rated.context_precision < 0.5 and rated.answer_relevance < 0.5 as is_unanswered,
    sessions.agent_name, sessions.agent_version, sessions.channel, sessions.is_test,
    rated.started_at,
    {{ reporting_date('rated.started_at') }} as retrieval_date,
    rated.unit_id
from rated
inner join {{ ref('int_sessions') }} as sessions on rated.session_id = sessions.session_id
