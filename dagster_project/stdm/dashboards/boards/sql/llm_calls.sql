-- One row per LLM call of a session. With no audit data at all, rows that say so.
select
    call_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    coalesce(model, '(unnamed)') as model,
    total_tokens
from {fct_llm_calls}
where session_id is not null
union all
select
    session_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end,
    '(no audit data)',
    null
from {fct_sessions}
where not exists (select 1 from {fct_llm_calls} where session_id is not null)
