-- One row per TURN interaction.
with

turns as (select * from {{ ref('int_interactions') }} where interaction_type = 'TURN'),

sessions as (select * from {{ ref('int_sessions') }}),

messages as (select * from {{ ref('int_interaction_messages') }}),

steps as (select * from {{ ref('int_turn_steps') }}),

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
    coalesce(messages.user_message_count > 0, false) as is_user_turn,
    coalesce(steps.step_count, 0) as step_count,
    coalesce(steps.llm_step_count, 0) as llm_step_count,
    coalesce(steps.action_count, 0) as action_count,
    coalesce(steps.error_count, 0) as error_count,
    numbered.unit_id
from numbered
left join sessions on numbered.session_id = sessions.session_id
left join messages
    on numbered.interaction_id = messages.interaction_id and numbered.unit_id = messages.unit_id
left join steps on numbered.interaction_id = steps.turn_id
