-- One row per TURN interaction.
with

turns as (select * from {{ ref('int_interactions') }} where interaction_type = 'TURN'),

sessions as (select * from {{ ref('int_sessions') }}),

messages as (select * from {{ ref('int_interaction_messages') }}),

steps as (select * from {{ ref('int_turn_steps') }}),

waits as (select * from {{ ref('int_turn_waits') }}),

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

numbered as (
    select
        *,
        row_number() over (
            partition by unit_id order by started_at nulls last, interaction_id
        ) as turn_number
    from turns
)

select
    numbered.interaction_id as turn_id,
    numbered.session_id,
    numbered.turn_number,
    sessions.agent_name,
    sessions.agent_version,
    sessions.channel,
    coalesce(sessions.is_test, false) as is_test,
    numbered.topic,
    numbered.started_at,
    numbered.ended_at,
    {{ reporting_date('numbered.started_at') }} as turn_date,
    {{ elapsed_ms('numbered.started_at', 'numbered.ended_at') }} as duration_ms,
    messages.ttfr_ms,
    messages.ttlt_ms,
    {% for kind in ['llm', 'action', 'routing'] %}
        case when messages.ttfr_ms is not null then coalesce(waits.{{ kind }}_ms, 0) end
            as wait_{{ kind }}_ms,
    {% endfor %}
    messages.ttfr_ms
    - coalesce(waits.llm_ms + waits.action_ms + waits.routing_ms, 0) as wait_other_ms,
    coalesce(messages.user_message_count > 0, false) as is_user_turn,
    coalesce(steps.step_count, 0) as step_count,
    coalesce(steps.llm_step_count, 0) as llm_step_count,
    coalesce(steps.action_count, 0) as action_count,
    coalesce(steps.error_count, 0) as error_count,
    coalesce(steps.has_successful_action, false) as has_successful_action,
    coalesce(steps.is_interrupted, false) as is_interrupted,
    -- A turn with no call made none only if the audit data covers its session.
    case when sessions.has_requests then coalesce(calls.llm_call_count, 0) end as llm_call_count,
    case
        when sessions.has_requests and calls.turn_id is null then 0
        when sessions.has_requests then calls.total_tokens
    end as total_tokens,
    coalesce(charges.credits, 0) as credits,
    not coalesce(sessions.has_usage, false) as is_credits_estimated,
    verdicts.adherence,
    coalesce(verdicts.adherence_rated_count, 0) as adherence_rated_count,
    coalesce(verdicts.high_adherence_count, 0) as high_adherence_count,
    verdicts.task_resolution,
    verdicts.groundedness,
    audit.feedback,
    audit.toxicity,
    coalesce(audit.toxicity_score_count, 0) as toxicity_score_count,
    audit.has_pii,
    audit.has_prompt_attack,
    numbered.unit_id
from numbered
left join sessions on numbered.session_id = sessions.session_id
left join messages
    on numbered.interaction_id = messages.interaction_id and numbered.unit_id = messages.unit_id
left join steps on numbered.interaction_id = steps.turn_id
left join waits on numbered.interaction_id = waits.turn_id
left join verdicts on numbered.interaction_id = verdicts.turn_id
left join audit on numbered.interaction_id = audit.turn_id and numbered.unit_id = audit.unit_id
left join calls on numbered.interaction_id = calls.turn_id
left join charges
    on numbered.interaction_id = charges.turn_id and numbered.unit_id = charges.unit_id
