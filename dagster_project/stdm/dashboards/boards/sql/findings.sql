-- One row per fault found in a session.
select
    finding_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    session_id,
    found_at,
    finding,
    detail
from {fct_findings}
