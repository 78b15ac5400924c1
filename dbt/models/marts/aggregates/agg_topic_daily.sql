-- One row per date, agent, kind of traffic and topic. Turns with no topic have a row of their own.
with

turns as ({{ touched_rows(ref('fct_turns'), by='date') }})

select
    turn_date as metric_date,
    agent_name,
    is_test,
    topic,
    count(distinct session_id) as session_count,
    {{ turn_measures() }},
    {{ total('error_count') }} as error_count,
    {{ known_total('llm_call_count') }} as llm_call_count,
    {{ known_total('total_tokens') }} as total_tokens,
    {{ cost_measures('is_credits_estimated') }}
from turns
group by turn_date, agent_name, is_test, topic
