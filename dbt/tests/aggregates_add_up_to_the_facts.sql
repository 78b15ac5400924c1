-- On each touched date, every aggregate must count exactly the rows of the fact that it sums up.
{{ config(meta={'dagster': {'ref': {'name': 'agg_agent_daily'}}}) }}
{% set totals = [
    ('agg_agent_daily', 'session_count', 'fct_sessions', 'session_date'),
    ('agg_agent_daily', 'turn_count', 'fct_turns', 'turn_date'),
    ('agg_agent_daily', 'error_count', 'fct_errors', 'error_date'),
    ('agg_agent_hourly', 'turn_count', 'fct_turns', 'turn_date'),
    ('agg_topic_daily', 'turn_count', 'fct_turns', 'turn_date'),
    ('agg_intent_daily', 'moment_count', 'fct_moments', 'moment_date'),
    ('agg_error_daily', 'error_count', 'fct_errors', 'error_date'),
    ('agg_model_daily', 'llm_call_count', 'fct_llm_calls', 'call_date'),
] %}
with

entries as (
    {% for aggregate, measure, fact, fact_date in totals %}
        {% set label = aggregate ~ '.' ~ measure %}
        select '{{ label }}' as measure, metric_date, {{ measure }} as amount
        from ({{ touched_rows(ref(aggregate)) }}) as touched
        union all
        select '{{ label }}' as measure, {{ fact_date }} as metric_date, -1 as amount
        from ({{ touched_rows(ref(fact), by='date') }}) as touched
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select measure, metric_date, sum(amount) as excess
from entries
group by measure, metric_date
having sum(amount) <> 0
