-- One row per session: whether it has ended, why, and when it will time out if nothing ends it.
with

sessions as (select * from {{ ref('int_sessions') }}),

steps as ({{ touched_rows(ref('fct_steps')) }}),

clock as (select * from {{ source('run', 'clock') }}),

activity as (
    select
        session_id,
        max(coalesce(ended_at, started_at)) as last_activity_at,
        bool_or(interaction_type = 'SESSION_END') as has_end_interaction
    from {{ ref('int_interactions') }}
    group by session_id
),

end_steps as (
    select
        session_id,
        step_name,
        row_number() over (
            partition by session_id order by started_at desc nulls last, step_id desc
        ) as recency
    from steps
    where step_type = 'SESSION_END'
),

ends as (
    select
        sessions.session_id,
        coalesce(end_steps.step_name, sessions.end_type) as end_reason,
        coalesce(activity.last_activity_at, sessions.started_at) as last_activity_at,
        coalesce(activity.has_end_interaction, false)
        or end_steps.session_id is not null
        or sessions.end_type is not null
        or sessions.ended_at is not null as has_end_event
    from sessions
    left join activity on sessions.session_id = activity.session_id
    left join end_steps on sessions.session_id = end_steps.session_id and end_steps.recency = 1
),

deadlines as (
    select
        *,
        case when not has_end_event then last_activity_at + interval '24' hour end as times_out_at
    from ends
)

select
    deadlines.session_id,
    deadlines.last_activity_at,
    deadlines.times_out_at,
    deadlines.has_end_event or coalesce(deadlines.times_out_at <= clock.as_of, false) as is_ended,
    deadlines.end_reason
from deadlines
cross join clock
