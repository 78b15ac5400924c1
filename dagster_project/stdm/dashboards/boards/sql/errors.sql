-- One row per failed step.
select
    error_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    session_id,
    started_at,
    step_name,
    error_pattern,
    error_message
from {fct_errors}
