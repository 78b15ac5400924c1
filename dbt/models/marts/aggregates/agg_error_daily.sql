-- One row per date, agent, kind of traffic and error pattern.
with

errors as ({{ touched_rows(ref('fct_errors'), by='date') }})

select
    error_date as metric_date,
    agent_name,
    is_test,
    error_pattern,
    {{ error_metrics_of_errors() }},
    min(session_id) as example_session_id
from errors
group by error_date, agent_name, is_test, error_pattern
