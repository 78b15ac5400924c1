-- One row per step. Other models roll up from here, which is cheaper than the lake's steps.
with

steps as (select * from {{ ref('stg_steps') }}),

interactions as (select * from {{ ref('int_interactions') }}),

sessions as (select * from {{ ref('int_sessions') }}),

audited as (
    select * from {{ ref('int_detections') }}
    where adherence is not null or task_resolution is not null
)

select
    steps.step_id,
    -- An interaction that has not arrived is taken for a turn until it does.
    case
        when interactions.interaction_id is null or interactions.interaction_type = 'TURN'
            then steps.interaction_id
    end as turn_id,
    steps.session_id,
    sessions.agent_name,
    sessions.agent_version,
    sessions.channel,
    coalesce(sessions.is_test, false) as is_test,
    interactions.topic,
    steps.step_type,
    steps.step_name,
    steps.sub_type,
    steps.started_at,
    steps.ended_at,
    {{ reporting_date('steps.started_at') }} as step_date,
    {{ elapsed_ms('steps.started_at', 'steps.ended_at') }} as duration_ms,
    steps.error_source is not null as is_error,
    steps.error_source,
    steps.error_message,
    steps.input_bytes,
    steps.output_bytes,
    coalesce(audited.adherence, steps.adherence) as adherence,
    coalesce(audited.task_resolution, steps.task_resolution) as task_resolution,
    steps.groundedness,
    case
        when audited.subject_id is not null then 'audit'
        when coalesce(steps.adherence, steps.task_resolution, steps.groundedness) is not null
            then 'payload'
    end as verdict_source,
    steps.request_id,
    steps.generation_id,
    steps.unit_id
from steps
left join interactions on steps.interaction_id = interactions.interaction_id
left join sessions on steps.session_id = sessions.session_id
left join audited on steps.generation_id = audited.subject_id and steps.unit_id = audited.unit_id
