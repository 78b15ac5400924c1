-- One row per TURN interaction.
with

turns as (select * from {{ ref('int_turns') }}),

sessions as (select * from {{ ref('int_sessions') }}),

steps as (select * from {{ ref('int_turn_steps') }}),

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
)

select
    turns.turn_id,
    turns.session_id,
    turns.turn_number,
    sessions.agent_name,
    sessions.agent_version,
    sessions.channel,
    coalesce(sessions.is_test, false) as is_test,
    turns.topic,
    turns.started_at,
    turns.ended_at,
    turns.turn_date,
    turns.duration_ms,
    turns.ttfr_ms,
    turns.ttlt_ms,
    turns.wait_llm_ms,
    turns.wait_action_ms,
    turns.wait_routing_ms,
    turns.wait_other_ms,
    turns.is_user_turn,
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
    turns.unit_id
from turns
left join sessions on turns.session_id = sessions.session_id
left join steps on turns.turn_id = steps.turn_id
left join verdicts on turns.turn_id = verdicts.turn_id
left join audit on turns.turn_id = audit.turn_id and turns.unit_id = audit.unit_id
left join calls on turns.turn_id = calls.turn_id
left join charges on turns.turn_id = charges.turn_id and turns.unit_id = charges.unit_id
