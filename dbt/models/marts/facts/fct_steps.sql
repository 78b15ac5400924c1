-- One row per step. The only model that reads the lake's steps: the others roll up from here.
with

steps as (select * from {{ ref('stg_steps') }}),

interactions as (select * from {{ ref('int_interactions') }}),

sessions as (select * from {{ ref('int_sessions') }})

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
    steps.request_id,
    steps.generation_id,
    steps.unit_id
from steps
left join interactions on steps.interaction_id = interactions.interaction_id
left join sessions on steps.session_id = sessions.session_id
