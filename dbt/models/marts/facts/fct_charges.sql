-- One row per charge: an action, as metered or else as run, or a whole call or conversation.
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

sessions as (
    select *, {{ priced_by('known') }} as priced_by
    from {{ ref('int_sessions') }} as known
),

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
        'action' as priced_by,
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
        'action' as priced_by,
        true as is_estimated,
        steps.unit_id
    from steps
    inner join sessions on steps.session_id = sessions.session_id
    where steps.step_type = 'ACTION_STEP' and not sessions.has_usage
),

durations as (
    select session_id, {{ elapsed_ms('min(started_at)', 'max(ended_at)') }} as duration_ms
    from interactions
    where interaction_type = 'TURN'
    group by session_id
),

whole_sessions as (
    select
        sessions.session_id as charge_id,
        cast(null as varchar) as turn_id,
        sessions.session_id,
        sessions.agent_name,
        cast(null as varchar) as action_name,
        sessions.started_at as charged_at,
        -- A part of a minute is billed as a whole one, so no call is less than one.
        case
            when sessions.priced_by = 'minute' and durations.duration_ms > 0
                then cast(ceil(durations.duration_ms / 6e4) as bigint)
            else 1
        end as quantity,
        sessions.priced_by,
        true as is_estimated,
        sessions.session_id as unit_id
    from sessions
    left join durations on sessions.session_id = durations.session_id
    where sessions.priced_by <> 'action'
),

charges as (
    select * from metered
    union all
    select * from estimated
    union all
    select * from whole_sessions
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
        charges.priced_by,
        cast(charges.quantity as double) as quantity,
        cast(charges.quantity as double) * case
            when charges.priced_by = 'minute' then {{ var('credits_per_voice_minute') }}
            -- The credits that its price would buy, so that one total and one budget hold all.
            when charges.priced_by = 'conversation'
                then
                    cast({{ var('usd_per_conversation') }} as double)
                    / nullif(cast({{ var('usd_per_credit') }} as double), 0)
            when sessions.is_voice then {{ var('credits_per_voice_action') }}
            else {{ var('credits_per_action') }}
        end as credits,
        charges.unit_id
    from charges
    left join sessions on charges.session_id = sessions.session_id
    left join interactions
        on charges.turn_id = interactions.interaction_id and charges.unit_id = interactions.unit_id
    -- A session that is charged whole is not charged for its actions too.
    where charges.priced_by = coalesce(sessions.priced_by, 'action')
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
    priced_by,
    quantity,
    credits,
    {{ usd('credits') }} as cost_usd,
    unit_id
from priced
