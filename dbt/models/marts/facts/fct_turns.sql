-- One row per TURN interaction. What its steps would tell is NULL until they arrive.
{% set credits -%}
    case
        when joined.priced_by = 'action'
            then coalesce(joined.credits, case when joined.has_usage or joined.has_its_steps then 0 end)
    end
{%- endset %}
with

turns as (select * from {{ ref('int_turns') }}),

sessions as (select * from {{ ref('int_sessions') }}),

steps as (select * from {{ ref('int_turn_steps') }}),

stepped as (select distinct session_id from steps),

verdicts as (select * from {{ ref('int_turn_verdicts') }}),

audit as (select * from {{ ref('int_turn_audit') }}),

calls as (
    select turn_id, count(*) as llm_call_count, {{ known_total('total_tokens') }} as total_tokens
    from ({{ touched_rows(ref('fct_llm_calls')) }}) as touched
    group by turn_id
),

charges as (
    select unit_id, turn_id, {{ exact_total('credits') }} as credits
    from ({{ touched_rows(ref('fct_charges')) }}) as touched
    group by unit_id, turn_id
),

joined as (
    select
        turns.*,
        sessions.agent_name, sessions.agent_version, sessions.channel, sessions.is_test,
        sessions.is_engaged, sessions.has_requests, sessions.has_usage,
        -- The price of a whole call or conversation cannot be shared out among its turns.
        {{ priced_by('sessions') }} as priced_by,
        steps.step_count, steps.llm_step_count, steps.action_count, steps.error_count,
        steps.has_successful_action, steps.is_interrupted,
        -- A turn with no user message, such as a welcome, need not have any.
        steps.turn_id is not null or (
            not coalesce(turns.has_user_message, false)
            and (sessions.needs_no_steps or stepped.session_id is not null)
        ) as has_its_steps,
        calls.llm_call_count, calls.total_tokens, charges.credits
    from turns
    left join sessions on turns.session_id = sessions.session_id
    left join steps on turns.turn_id = steps.turn_id
    left join stepped on turns.session_id = stepped.session_id
    left join calls on turns.turn_id = calls.turn_id
    left join charges on turns.turn_id = charges.turn_id and turns.unit_id = charges.unit_id
)

select
    joined.turn_id, joined.session_id, joined.turn_number,
    joined.agent_name, joined.agent_version, joined.channel,
    coalesce(joined.is_test, false) as is_test,
    joined.topic, joined.started_at, joined.ended_at, joined.turn_date,
    joined.duration_ms, joined.asked_at, joined.ttfr_ms, joined.ttlt_ms,
    {% for name in ['wait_llm_ms', 'wait_action_ms', 'wait_routing_ms', 'wait_other_ms'] %}
        case when joined.has_its_steps then joined.{{ name }} end as {{ name }},
    {% endfor %}
    coalesce(joined.has_user_message, case when joined.is_engaged is not null then false end)
        as is_user_turn,
    {{ zero_filled('joined', ['step_count', 'llm_step_count']) }},
    {{ zero_filled('joined', ['action_count', 'error_count'], if_known='joined.has_its_steps') }},
    {% for name in ['has_successful_action', 'is_interrupted'] %}
        case when joined.has_its_steps then coalesce(joined.{{ name }}, false) end as {{ name }},
    {% endfor %}
    -- A turn with no call made none only if the audit data covers its session.
    {{ zero_filled('joined', ['llm_call_count'], if_known='joined.has_requests') }},
    case
        when joined.has_requests and joined.llm_call_count is null then 0
        when joined.has_requests then joined.total_tokens
    end as total_tokens,
    {{ credits }} as credits,
    not coalesce(joined.has_usage, false) as is_credits_estimated,
    {{ usd(credits) }} as cost_usd,
    verdicts.adherence,
    {{ zero_filled('verdicts', ['adherence_rated_count', 'high_adherence_count']) }},
    verdicts.task_resolution,
    verdicts.groundedness,
    audit.feedback,
    audit.toxicity,
    coalesce(audit.toxicity_score_count, 0) as toxicity_score_count,
    audit.has_pii,
    audit.has_prompt_attack,
    joined.unit_id
from joined
left join verdicts on joined.turn_id = verdicts.turn_id
left join audit on joined.turn_id = audit.turn_id and joined.unit_id = audit.unit_id
