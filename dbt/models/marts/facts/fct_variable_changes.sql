-- One row per variable that a step set, changed or cleared. Values stay in the lake.
with

interactions as (select * from {{ ref('int_interactions') }}),

sessions as (select * from {{ ref('int_sessions') }}),

-- A step that records no variables afterwards has not cleared them all.
steps as (select * from {{ ref('stg_steps') }} where hashes_after is not null),

changes as (
    {{ exploded('steps', differing_keys('hashes_before', 'hashes_after'), 'variable_name') }}
),

judged as (
    select
        step_id, interaction_id, session_id, step_name, variable_name, started_at, unit_id,
        case
            when {{ map_value_at('hashes_before', 'variable_name') }} is null then 'set'
            when {{ map_value_at('hashes_after', 'variable_name') }} is null then 'cleared'
            else 'changed'
        end as change
    from changes
)

select
    judged.step_id,
    case
        when interactions.interaction_id is null or interactions.interaction_type = 'TURN'
            then judged.interaction_id
    end as turn_id,
    judged.session_id,
    sessions.agent_name,
    sessions.agent_version,
    sessions.channel,
    coalesce(sessions.is_test, false) as is_test,
    interactions.topic,
    judged.step_name,
    judged.variable_name,
    judged.change,
    judged.started_at,
    {{ reporting_date('judged.started_at') }} as change_date,
    judged.unit_id
from judged
left join interactions on judged.interaction_id = interactions.interaction_id
left join sessions on judged.session_id = sessions.session_id
