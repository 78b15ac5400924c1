models:
  - name: agg_error_daily
    description: One row per date, agent, `is_test` and error pattern.
    data_tests:
      - grain:
          name: agg_error_daily_grain
          arguments:
            columns: [metric_date, is_test, error_pattern]
            nullable: [agent_name]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: error_pattern
        description: '{{ doc("error_pattern") }}'
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: error_count, description: "Failed steps that started in the period. NULL if no steps have arrived."}
      - {name: error_turn_count, description: "Turns with one of these errors. NULL if no steps have arrived."}
      - {name: session_count, description: "Sessions with one of these errors. NULL if no steps have arrived."}
      # End of what is generated.
      - name: example_session_id
        description: One of those sessions.

unit_tests:
  - name: pattern_counts_steps_turns_and_sessions
    model: agg_error_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_errors')
        rows:
          - {error_pattern: Locked, session_id: s, turn_id: s1}
          - {error_pattern: Locked, session_id: s, turn_id: s1}
          - {error_pattern: Locked, session_id: s, turn_id: s2}
    expect:
      rows:
        - {error_pattern: Locked, error_count: 3, error_turn_count: 2, session_count: 1}
