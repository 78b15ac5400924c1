-- One row per action that costs Flex Credits: as metered, or in a session with no usage, as run.
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

sessions as (select * from {{ ref('int_sessions') }}),

interactions as (select * from {{ ref('int_interactions') }}),

-- The billable flag is set on rows that cost nothing too, so only the metered one tells.
metered as (
    select
        usage_id as charge_id,
        interaction_id as turn_id,
        session_id,
        agent_name,
        {{ without_planner('tool_name') }} as action_name,
        used_at as charged_at,
        {{ exact('quantity') }} as quantity,
        false as is_estimated,
        unit_id
    from {{ source('lake', 'usage') }}
    where upper(unit_type) = 'ACTION' and lower(is_metered) in ('true', '1', '1.0')
),

estimated as (
    select
        steps.step_id as charge_id,
        steps.turn_id,
        steps.session_id,
        steps.agent_name,
        steps.step_name as action_name,
        steps.started_at as charged_at,
        1 as quantity,
        true as is_estimated,
        steps.unit_id
    from steps
    inner join sessions on steps.session_id = sessions.session_id
    where steps.step_type = 'ACTION_STEP' and not sessions.has_usage
),

charges as (
    select * from metered
    union all
    select * from estimated
),

priced as (
    select
        charges.charge_id,
        charges.turn_id,
        charges.session_id,
        coalesce(sessions.agent_name, charges.agent_name) as agent_name,
        sessions.agent_version,
        sessions.channel,
        coalesce(sessions.is_test, false) as is_test,
        interactions.topic,
        charges.action_name,
        charges.charged_at,
        {{ reporting_date('charges.charged_at') }} as charge_date,
        charges.is_estimated,
        cast(charges.quantity as double) * case
            when sessions.is_voice then {{ var('credits_per_voice_action') }}
            else {{ var('credits_per_action') }}
        end as credits,
        charges.unit_id
    from charges
    left join sessions on charges.session_id = sessions.session_id
    left join interactions
        on charges.turn_id = interactions.interaction_id and charges.unit_id = interactions.unit_id
)

select
    charge_id,
    turn_id,
    session_id,
    agent_name,
    agent_version,
    channel,
    is_test,
    topic,
    action_name,
    charged_at,
    charge_date,
    is_estimated,
    credits,
    {{ usd('credits') }} as cost_usd,
    unit_id
from priced
