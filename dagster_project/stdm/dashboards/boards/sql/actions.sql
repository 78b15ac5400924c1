-- One row per run of an action.
select
    step_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    step_name as action_name,
    duration_ms,
    is_error
from {fct_steps}
where step_type = 'ACTION_STEP'
