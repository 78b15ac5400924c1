models:
  - name: agg_agent_hourly
    description: One row per hour, agent and `is_test`.
    data_tests:
      - grain:
          name: agg_agent_hourly_grain
          arguments:
            columns: [metric_date, metric_hour, is_test]
            nullable: [agent_name]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: metric_hour
        description: The UTC time at which the reporting time zone's hour began.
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
  - name: hours_follow_a_half_hour_zone_through_a_change_of_clocks
    description: Adelaide's clocks went back from 03:00 to 02:00 at 16:30 UTC on 4 April 2026.
    model: agg_agent_hourly
    overrides:
      macros: {is_touched: "true"}
      vars: {time_zone: Australia/Adelaide}
    given:
      - input: ref('fct_sessions')
        rows: []
      - input: ref('fct_turns')
        rows:
          - {turn_date: 2026-04-05, started_at: "2026-04-04 15:30:00"}
          - {turn_date: 2026-04-05, started_at: "2026-04-04 16:29:59"}
          - {turn_date: 2026-04-05, started_at: "2026-04-04 16:45:10"}
      - input: ref('fct_errors')
        rows: []
    expect:
      format: csv
      rows: |
        metric_hour,turn_count,session_count,engagement_rate
        2026-04-04 15:30:00,2,0,
        2026-04-04 16:30:00,1,0,
