-- Sessions count through roll-ups and joins, any of which could drop or repeat a row.
{{ config(meta={'dagster': {'ref': {'name': 'fct_sessions'}}}) }}
{% set totals = [
    ('turn_count', 'fct_turns', '1'),
    ('error_count', 'fct_errors', '1'),
    ('llm_call_count', 'fct_llm_calls', '1'),
    ('total_tokens', 'fct_llm_calls', 'total_tokens'),
] %}
with

entries as (
    {% for measure, fact, amount in totals %}
        select '{{ measure }}' as measure, session_id, coalesce({{ measure }}, 0) as amount
        from ({{ touched_rows(ref('fct_sessions')) }}) as touched
        union all
        select '{{ measure }}' as measure, session_id, -{{ amount }} as amount
        from ({{ touched_rows(ref(fact)) }}) as touched
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select measure, session_id, sum(amount) as excess
from entries
where session_id is not null
group by measure, session_id
having sum(amount) <> 0
