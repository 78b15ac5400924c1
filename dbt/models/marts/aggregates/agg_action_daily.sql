-- One row per date, agent, kind of traffic and action. metrics.yml declares its measures.
{% set key = ['metric_date', 'agent_name', 'is_test', 'action_name'] %}
with

steps as ({{ touched_rows(ref('fct_steps'), by='date') }}),

charges as ({{ touched_rows(ref('fct_charges'), by='date') }}),

actions_totals as (
    select
        step_date as metric_date, agent_name, is_test, step_name as action_name,
        {{ action_metrics_of_actions() }}
    from steps
    where step_type = 'ACTION_STEP'
    group by step_date, agent_name, is_test, step_name
),

-- A metered charge names its action but not its step, and can arrive without one.
charges_totals as (
    select
        charge_date as metric_date, agent_name, is_test, action_name,
        {{ action_metrics_of_charges() }}
    from charges
    group by charge_date, agent_name, is_test, action_name
)

{{ side_by_side(['actions_totals', 'charges_totals'], key, action_metric_columns()) }}
