-- One row per gateway request, in its turn where a step or the clock can place it.
with

calls as (select * from {{ source('lake', 'requests') }}),

placed as (select * from {{ ref('int_call_turns') }}),

sessions as (select * from {{ ref('int_sessions') }}),

turns as (select * from {{ ref('int_interactions') }}),

models as (
    select gateway_model, {{ model_name('gateway_model') }} as model
    from (select distinct model as gateway_model from {{ source('lake', 'requests') }}) as spellings
)

select
    calls.request_id,
    calls.session_id,
    placed.turn_id,
    sessions.agent_name,
    sessions.agent_version,
    sessions.channel,
    coalesce(sessions.is_test, {{ matches('calls.feature', '(?i)preview|\\btest') }}, false)
        as is_test,
    turns.topic,
    calls.feature,
    models.model,
    calls.model as gateway_model,
    calls.prompt_template,
    calls.logged_at as called_at,
    {{ reporting_date('calls.logged_at') }} as call_date,
    {{ token_count('calls.prompt_tokens') }} as prompt_tokens,
    {{ token_count('calls.completion_tokens') }} as completion_tokens,
    {{ token_count('coalesce(calls.total_tokens, calls.prompt_tokens + calls.completion_tokens)') }}
        as total_tokens,
    placed.llm_step_count is not null as has_step,
    coalesce(placed.llm_step_count, 0) as llm_step_count,
    calls.group_id,
    calls.unit_id
from calls
left join models on calls.model = models.gateway_model
left join sessions on calls.session_id = sessions.session_id
left join placed on calls.request_id = placed.request_id and calls.unit_id = placed.unit_id
left join turns on placed.turn_id = turns.interaction_id
