-- One row per fault found in a session. A slow step is judged here, against its whole date;
-- every other rule sees only its own session.
{% set context = ['agent_name', 'agent_version', 'channel', 'is_test'] %}
with

sessions as (select * from {{ ref('int_sessions') }}),

interactions as (select * from {{ ref('int_interactions') }}),

-- A topic step can span its whole turn, and the other kinds do no work of their own.
steps as (
    select * from ({{ touched_rows(ref('fct_steps'), by='date') }}) as touched
    where step_type in ('ACTION_STEP', 'LLM_STEP')
),

norms as (
    select step_date, step_type, step_name, {{ percentile('duration_ms', 0.5) }} as median_ms
    from steps
    group by step_date, step_type, step_name
    having count(duration_ms) >= 20
),

slow as (
    select
        steps.session_id, steps.turn_id, steps.step_name, {{ context | join(', ') }},
        min(steps.topic) as topic,
        min(steps.started_at) as started_at,
        max(steps.duration_ms) as duration_ms,
        cast(round(min(norms.median_ms)) as bigint) as median_ms
    from steps
    inner join norms
        on
            steps.step_date = norms.step_date
            and steps.step_type = norms.step_type
            and steps.step_name = norms.step_name
    where
        steps.duration_ms >= 5000
        and steps.duration_ms >= 10 * norms.median_ms
        and steps.session_id is not null
    group by
        steps.session_id, steps.turn_id, steps.step_name, steps.step_date,
        {{ context | join(', ') }}
),

own as (
    select * from {{ ref('int_step_findings') }}
    union all
    select * from {{ ref('int_turn_findings') }}
    union all
    select * from {{ ref('int_state_findings') }}
),

findings as (
    select own.*, sessions.{{ context | join(', sessions.') }}, interactions.topic
    from own
    inner join sessions on own.session_id = sessions.session_id
    left join interactions on own.turn_id = interactions.interaction_id
    where own.turn_id is null or interactions.interaction_type = 'TURN'
    union all
    select
        {{ finding(
            'slow_step', '{step_name} took {duration_ms} ms against a median of {median_ms}',
            'step_name'
        ) }},
        {{ context | join(', ') }},
        topic
    from slow
)

select
    session_id, turn_id, finding, subject, detail, found_at, {{ context | join(', ') }}, topic,
    {{ reporting_date('found_at') }} as finding_date,
    session_id as unit_id
from findings
