-- One row per gateway request, in its turn where a step or the clock can place it.
with

requests as (select * from {{ source('lake', 'requests') }}),

steps as ({{ touched_rows(ref('fct_steps')) }}),

generations as (
    {{ generation_requests() }}
),

sessions as (select * from {{ ref('int_sessions') }}),

turns as (select * from {{ ref('int_interactions') }} where interaction_type = 'TURN'),

models as (
    select gateway_model, {{ model_name('gateway_model') }} as model
    from (select distinct model as gateway_model from requests) as spellings
),

-- Several steps can point at one request.
pointers as (
    select
        steps.unit_id,
        coalesce(steps.request_id, generations.request_id) as request_id,
        coalesce(
            min(steps.turn_id) filter (where steps.request_id is not null), min(steps.turn_id)
        ) as turn_id,
        count(*) filter (where steps.step_type = 'LLM_STEP') as llm_step_count
    from steps
    left join generations
        on steps.generation_id = generations.generation_id and steps.unit_id = generations.unit_id
    where coalesce(steps.request_id, generations.request_id) is not null
    group by steps.unit_id, coalesce(steps.request_id, generations.request_id)
),

-- Trust checks can run on into the next turn, so a moment can lie in two.
running_turns as (
    select
        requests.request_id,
        turns.interaction_id as turn_id,
        row_number() over (
            partition by requests.request_id
            order by turns.started_at desc, turns.interaction_id asc
        ) as recency
    from requests
    inner join turns
        on
            requests.session_id = turns.session_id
            and requests.logged_at between turns.started_at and turns.ended_at
),

calls as (
    select
        requests.*,
        coalesce(pointers.turn_id, running_turns.turn_id) as turn_id,
        pointers.llm_step_count
    from requests
    left join pointers
        on requests.request_id = pointers.request_id and requests.unit_id = pointers.unit_id
    left join running_turns
        on requests.request_id = running_turns.request_id and running_turns.recency = 1
)

select
    calls.request_id,
    calls.session_id,
    calls.turn_id,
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
    calls.llm_step_count is not null as has_step,
    coalesce(calls.llm_step_count, 0) as llm_step_count,
    calls.group_id,
    calls.unit_id
from calls
left join models on calls.model = models.gateway_model
left join sessions on calls.session_id = sessions.session_id
left join turns on calls.turn_id = turns.interaction_id
