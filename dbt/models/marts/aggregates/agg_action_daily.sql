-- One row per date, agent, kind of traffic and action.
with

steps as ({{ touched_rows(ref('fct_steps'), by='date') }})

select
    step_date as metric_date,
    agent_name,
    is_test,
    step_name as action_name,
    count(distinct session_id) as session_count,
    count(*) as action_count,
    count(*) filter (where is_error) as error_count,
    {{ rate('count(*) filter (where is_error)', 'count(*)') }} as error_rate,
    {{ percentiles_ms('duration_ms', 'duration') }}
from steps
where step_type = 'ACTION_STEP'
group by step_date, agent_name, is_test, step_name
