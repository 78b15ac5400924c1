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
      - name: timely_turn_count
        description: '{{ doc("timely_turn_count") }}'
      - name: error_turn_count
        description: '{{ doc("error_turn_count") }}'
      - name: successful_turn_count
        description: '{{ doc("successful_turn_count") }}'
      - name: interrupted_turn_count
        description: '{{ doc("interrupted_turn_count") }}'
      - name: action_count
        description: '{{ doc("action_count") }}'
      - name: response_rate
        description: '{{ doc("response_rate") }}'
      - name: error_rate
        description: '{{ doc("turn_error_rate") }}'
      - name: success_rate
        description: '{{ doc("success_rate") }}'
      - name: interruption_rate
        description: '{{ doc("interruption_rate") }}'
      - name: ttfr_p50_ms
        description: '{{ doc("p50") }}'
      - name: ttfr_p90_ms
        description: '{{ doc("p90") }}'
      - name: ttfr_p95_ms
        description: '{{ doc("p95") }}'
      - name: ttfr_p99_ms
        description: '{{ doc("p99") }}'
      - name: ttlt_p50_ms
        description: '{{ doc("p50") }}'
      - name: ttlt_p90_ms
        description: '{{ doc("p90") }}'
      - name: ttlt_p95_ms
        description: '{{ doc("p95") }}'
      - name: ttlt_p99_ms
        description: '{{ doc("p99") }}'
      - name: timed_turn_count
        description: '{{ doc("timed_turn_count") }}'
      - name: turn_duration_mean_ms
        description: '{{ doc("turn_duration_mean_ms") }}'
      - name: turn_duration_p50_ms
        description: '{{ doc("p50") }}'
      - name: turn_duration_p90_ms
        description: '{{ doc("p90") }}'
      - name: turn_duration_p95_ms
        description: '{{ doc("p95") }}'
      - name: turn_duration_p99_ms
        description: '{{ doc("p99") }}'
      - name: wait_llm_ms
        description: '{{ doc("wait_llm_ms") }}'
      - name: wait_action_ms
        description: '{{ doc("wait_action_ms") }}'
      - name: wait_routing_ms
        description: '{{ doc("wait_routing_ms") }}'
      - name: wait_other_ms
        description: '{{ doc("wait_other_ms") }}'
      - name: adherence_rated_count
        description: '{{ doc("adherence_rated_count") }}'
      - name: high_adherence_count
        description: '{{ doc("high_adherence_count") }}'
      - name: adherence_rate
        description: '{{ doc("adherence_rate") }}'
      - name: groundedness_rated_count
        description: '{{ doc("groundedness_rated_count") }}'
      - name: grounded_turn_count
        description: '{{ doc("grounded_turn_count") }}'
      - name: groundedness_rate
        description: '{{ doc("groundedness_rate") }}'
      - name: thumbs_up_count
        description: '{{ doc("thumbs_up_count") }}'
      - name: thumbs_down_count
        description: '{{ doc("thumbs_down_count") }}'
      - name: positive_feedback_rate
        description: '{{ doc("positive_feedback_rate") }}'
      - name: toxicity_score_count
        description: '{{ doc("toxicity_score_count") }}'
      - name: toxicity
        description: '{{ doc("toxicity") }}'
      - name: screened_turn_count
        description: '{{ doc("screened_turn_count") }}'
      - name: pii_turn_count
        description: '{{ doc("pii_turn_count") }}'
      - name: prompt_attack_turn_count
        description: '{{ doc("prompt_attack_turn_count") }}'
      - name: error_count
        description: Failed steps of these turns.
      - name: llm_call_count
        description: '{{ doc("llm_call_count") }}'
      - name: total_tokens
        description: '{{ doc("total_tokens") }}'
      - name: credits
        description: '{{ doc("credits") }}'
      - name: estimated_credits
        description: '{{ doc("estimated_credits") }}'
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'

unit_tests:
  - name: topic_counts_each_session_once
    model: agg_topic_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        rows:
          - {session_id: s, topic: null, error_count: 0}
          - {session_id: s, topic: Orders, error_count: 3, is_user_turn: true, step_count: 3, credits: 40}
          - {session_id: s, topic: Orders, error_count: 0, credits: 20}
    expect:
      rows:
        - {topic: null, session_count: 1, turn_count: 1, error_count: 0, error_rate: null, credits: 0}
        - {topic: Orders, session_count: 1, turn_count: 2, error_count: 3, error_rate: 0.5, credits: 60}
