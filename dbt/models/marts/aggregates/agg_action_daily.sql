-- One row per date, agent, kind of traffic and action.
with

steps as ({{ touched_rows(ref('fct_steps'), by='date') }}),

charges as ({{ touched_rows(ref('fct_charges'), by='date') }}),

-- A metered charge names its action but not its step, and can arrive without one.
entries as (
    select
        step_date as metric_date, agent_name, is_test, step_name as action_name,
        true as is_run, session_id, is_error, duration_ms, null as credits, null as is_estimated
    from steps
    where step_type = 'ACTION_STEP'
    union all
    select
        charge_date as metric_date, agent_name, is_test, action_name,
        false as is_run, null as session_id, null as is_error, null as duration_ms, credits,
        is_estimated
    from charges
)

select
    metric_date,
    agent_name,
    is_test,
    action_name,
    count(distinct session_id) as session_count,
    count(*) filter (where is_run) as action_count,
    count(*) filter (where is_error) as error_count,
    {{ rate('count(*) filter (where is_error)', 'count(*) filter (where is_run)') }} as error_rate,
    {{ percentiles_ms('duration_ms', 'duration') }},
    {{ cost_measures('is_estimated') }}
from entries
group by metric_date, agent_name, is_test, action_name
