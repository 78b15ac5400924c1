models:
  - name: agg_agent_daily
    description: One row per date, agent and `is_test`.
    data_tests:
      - grain:
          name: agg_agent_daily_grain
          arguments:
            columns: [metric_date, is_test]
            nullable: [agent_name]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: session_count
        description: '{{ doc("started_session_count") }}'
      - name: engaged_session_count
        description: '{{ doc("engaged_session_count") }}'
      - name: escalated_session_count
        description: '{{ doc("escalated_session_count") }}'
      - name: ended_session_count
        description: '{{ doc("ended_session_count") }}'
      - name: ended_session_turn_count
        description: '{{ doc("ended_session_turn_count") }}'
      - name: engagement_rate
        description: '{{ doc("engagement_rate") }}'
      - name: escalation_rate
        description: '{{ doc("escalation_rate") }}'
      - name: turns_per_session
        description: '{{ doc("turns_per_session") }}'
      - name: session_duration_p50_ms
        description: '{{ doc("p50") }}'
      - name: session_duration_p90_ms
        description: '{{ doc("p90") }}'
      - name: session_duration_p95_ms
        description: '{{ doc("p95") }}'
      - name: session_duration_p99_ms
        description: '{{ doc("p99") }}'
      - name: turn_count
        description: '{{ doc("started_turn_count") }}'
      - name: user_turn_count
        description: '{{ doc("user_turn_count") }}'
      - name: answered_turn_count
        description: '{{ doc("answered_turn_count") }}'
      - name: error_turn_count
        description: '{{ doc("error_turn_count") }}'
      - name: error_rate
        description: '{{ doc("turn_error_rate") }}'
      - name: ttfr_p50_ms
        description: '{{ doc("p50") }}'
      - name: ttfr_p90_ms
        description: '{{ doc("p90") }}'
      - name: ttfr_p95_ms
        description: '{{ doc("p95") }}'
      - name: ttfr_p99_ms
        description: '{{ doc("p99") }}'
      - name: turn_duration_p50_ms
        description: '{{ doc("p50") }}'
      - name: turn_duration_p90_ms
        description: '{{ doc("p90") }}'
      - name: turn_duration_p95_ms
        description: '{{ doc("p95") }}'
      - name: turn_duration_p99_ms
        description: '{{ doc("p99") }}'
      - name: error_count
        description: '{{ doc("started_error_count") }}'

unit_tests:
  - name: rates_divide_as_salesforce_does_and_percentiles_interpolate
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_sessions')
        format: csv
        rows: |
          session_date,is_engaged,is_escalated,is_ended,turn_count
          2026-10-05,true,true,true,2
          2026-10-05,true,false,true,1
          2026-10-05,false,false,true,0
          2026-10-05,false,false,false,1
      - input: ref('fct_turns')
        format: csv
        rows: |
          turn_date,ttfr_ms,error_count
          2026-10-05,,0
          2026-10-05,1000,0
          2026-10-05,2000,2
          2026-10-05,4000,0
      - input: ref('fct_errors')
        rows: [{error_date: 2026-10-05}, {error_date: 2026-10-05}]
    expect:
      rows:
        - session_count: 4
          engagement_rate: 0.5
          escalation_rate: 0.5
          turns_per_session: 1
          turn_count: 4
          answered_turn_count: 3
          error_count: 2
          error_rate: 0.25
          ttfr_p50_ms: 2000
          ttfr_p95_ms: 3800
