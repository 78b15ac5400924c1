-- One row per session.
select
    session_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    session_id,
    coalesce(outcome, 'not scored') as outcome,
    is_engaged,
    is_escalated,
    is_deflected,
    is_ended,
    turn_count,
    case when turn_count < 10 then cast(turn_count as varchar) else '10+' end as turn_band,
    prompt_tokens,
    completion_tokens,
    total_tokens,
    llm_step_count,
    audited_llm_step_count,
    credits,
    cost_usd
from {fct_sessions}
