-- One row per date, agent, kind of traffic and error pattern.
with

errors as ({{ touched_rows(ref('fct_errors'), by='date') }})

select
    error_date as metric_date,
    agent_name,
    is_test,
    error_pattern,
    count(*) as error_count,
    count(distinct turn_id) as error_turn_count,
    count(distinct session_id) as session_count,
    min(session_id) as example_session_id
from errors
group by error_date, agent_name, is_test, error_pattern
