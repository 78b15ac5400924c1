-- One row per date, agent, kind of traffic, model and prompt template.
with

calls as ({{ touched_rows(ref('fct_llm_calls'), by='date') }})

select
    call_date as metric_date,
    agent_name,
    is_test,
    session_id is not null as has_session,
    model,
    prompt_template,
    {{ model_metrics_of_calls() }}
from calls
group by call_date, agent_name, is_test, session_id is not null, model, prompt_template
