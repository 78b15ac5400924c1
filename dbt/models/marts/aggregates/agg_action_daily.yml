models:
  - name: agg_action_daily
    description: One row per date, agent, `is_test` and action.
    data_tests:
      - grain:
          name: agg_action_daily_grain
          arguments:
            columns: [metric_date, is_test]
            nullable: [agent_name, action_name]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: action_name
        description: The `step_name` of the action steps, or the action that usage rows name.
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: session_count, description: "Sessions that ran the action. NULL if no steps have arrived."}
      - {name: action_count, description: "Runs of the action. NULL if no steps have arrived."}
      - {name: error_count, description: "Runs that failed. NULL if no steps have arrived."}
      - {name: error_rate, description: "Runs that failed, of all runs. Denominator: `action_count`. NULL if no steps have arrived."}
      - {name: timed_action_count, description: "Runs with a duration. NULL if no steps have arrived."}
      - {name: duration_mean_ms, description: "From a run's start to its end. Denominator: `timed_action_count`. NULL if no steps have arrived."}
      - {name: duration_p50_ms, description: "The 50th percentile. From a run's start to its end. Sample: `timed_action_count`. NULL if no steps have arrived."}
      - {name: duration_p90_ms, description: "The 90th percentile. From a run's start to its end. Sample: `timed_action_count`. NULL if no steps have arrived."}
      - {name: duration_p95_ms, description: "The 95th percentile. From a run's start to its end. Sample: `timed_action_count`. NULL if no steps have arrived."}
      - {name: duration_p99_ms, description: "The 99th percentile. From a run's start to its end. Sample: `timed_action_count`. NULL if no steps have arrived."}
      - {name: credits, description: "Flex Credits, metered or estimated."}
      - {name: estimated_credits, description: "The part of the credits that is estimated from steps or sessions."}
      - {name: cost_usd, description: "The credits at the price in the settings. Not an invoice."}
      # End of what is generated.

unit_tests:
  - name: action_error_rate_is_per_run_and_its_cost_per_charge
    model: agg_action_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        rows:
          - {step_type: ACTION_STEP, step_name: Refund, duration_ms: 100, is_error: false}
          - {step_type: ACTION_STEP, step_name: Refund, duration_ms: 300, is_error: true}
          - {step_type: LLM_STEP, step_name: Plan, duration_ms: 900, is_error: true}
      - input: ref('fct_charges')
        rows:
          - {action_name: Refund, credits: 20, cost_usd: 0.1, is_estimated: false}
          - {action_name: Refund, credits: 30, cost_usd: 0.15, is_estimated: true}
          - {action_name: Early, credits: 20, cost_usd: 0.1, is_estimated: false}
    expect:
      format: csv
      rows: |
        action_name,action_count,error_rate,duration_p90_ms,credits,estimated_credits,cost_usd
        Refund,2,0.5,280,50,30,0.25
        Early,,,,20,0,0.1
