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
    count(*) as llm_call_count,
    {{ known_total('prompt_tokens') }} as prompt_tokens,
    {{ known_total('completion_tokens') }} as completion_tokens,
    {{ known_total('total_tokens') }} as total_tokens
from calls
group by call_date, agent_name, is_test, session_id is not null, model, prompt_template
