models:
  - name: agg_topic_daily
    description: >-
      One row per date, agent, `is_test` and topic. Turns with no topic have a row of their own.
    data_tests:
      - grain:
          name: agg_topic_daily_grain
          arguments:
            columns: [metric_date, is_test]
            nullable: [agent_name, topic]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: topic
        description: '{{ doc("topic") }}'
      - name: session_count
        description: Sessions with one of these turns. A session can count under several topics.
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
        description: Failed steps of these turns.

unit_tests:
  - name: topic_counts_each_session_once
    model: agg_topic_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        rows:
          - {session_id: s, topic: null, error_count: 0}
          - {session_id: s, topic: Orders, error_count: 3}
          - {session_id: s, topic: Orders, error_count: 0}
    expect:
      rows:
        - {topic: null, session_count: 1, turn_count: 1, error_count: 0, error_rate: 0}
        - {topic: Orders, session_count: 1, turn_count: 2, error_count: 3, error_rate: 0.5}
