-- One row per session id seen in any table.
with

sessions as (select * from {{ ref('int_sessions') }}),

ends as (select * from {{ ref('int_session_ends') }}),

turns as (
    select
        session_id,
        count(*) as turn_count,
        count(*) filter (where is_user_turn) as user_turn_count,
        count(distinct topic) as topic_count,
        bool_or({{ is_one_of('topic', var('escalation_topics')) }}) as has_escalation_topic,
        {{ elapsed_ms('min(started_at)', 'max(ended_at)') }} as duration_ms
    from ({{ touched_rows(ref('fct_turns')) }}) as touched
    group by session_id
),

steps as (
    select
        session_id,
        {{ total('step_count') }} as step_count,
        {{ total('action_count') }} as action_count,
        {{ total('error_count') }} as error_count,
        sum(escalation_count) > 0 as has_escalation_step
    from {{ ref('int_turn_steps') }}
    group by session_id
),

-- Read from the messages, not the turns: a turn with no key is joined to no message.
engaged as (
    select distinct session_id
    from {{ ref('int_interaction_messages') }}
    where user_message_count > 0
),

judged as (
    select
        sessions.*,
        engaged.session_id is not null as is_engaged,
        ends.is_ended,
        ends.end_reason,
        ends.last_activity_at,
        ends.times_out_at,
        case when ends.is_ended then turns.duration_ms end as duration_ms,
        coalesce(turns.turn_count, 0) as turn_count,
        coalesce(turns.user_turn_count, 0) as user_turn_count,
        coalesce(turns.topic_count, 0) as topic_count,
        coalesce(steps.step_count, 0) as step_count,
        coalesce(steps.action_count, 0) as action_count,
        coalesce(steps.error_count, 0) as error_count,
        coalesce(
            ends.end_reason = 'CLOSED_TRANSFERRED'
            or steps.has_escalation_step
            or turns.has_escalation_topic,
            false
        ) as is_escalated
    from sessions
    inner join ends on sessions.session_id = ends.session_id
    left join turns on sessions.session_id = turns.session_id
    left join steps on sessions.session_id = steps.session_id
    left join engaged on sessions.session_id = engaged.session_id
)

select
    session_id,
    cast('stdm' as varchar) as source,
    agent_name,
    agent_version,
    agent_type,
    channel,
    is_test,
    user_id,
    messaging_session_id,
    started_at,
    {{ reporting_date('started_at') }} as session_date,
    last_activity_at,
    times_out_at,
    duration_ms,
    turn_count,
    user_turn_count,
    topic_count,
    step_count,
    action_count,
    error_count,
    is_engaged,
    is_ended,
    end_reason,
    is_escalated,
    case when is_escalated then 'escalated' when not is_engaged then 'unengaged' end as outcome,
    cast(null as bigint) as llm_call_count,
    cast(null as bigint) as total_tokens,
    session_id as unit_id
from judged
