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
      - name: user_count
        description: '{{ doc("user_count") }}'
      - name: engaged_session_count
        description: '{{ doc("engaged_session_count") }}'
      - name: escalated_session_count
        description: '{{ doc("escalated_session_count") }}'
      - name: ended_session_count
        description: '{{ doc("ended_session_count") }}'
      - name: ended_session_turn_count
        description: '{{ doc("ended_session_turn_count") }}'
      - name: timed_session_count
        description: '{{ doc("timed_session_count") }}'
      - name: engagement_rate
        description: '{{ doc("engagement_rate") }}'
      - name: escalation_rate
        description: '{{ doc("escalation_rate") }}'
      - name: turns_per_session
        description: '{{ doc("turns_per_session") }}'
      - name: session_duration_mean_ms
        description: '{{ doc("session_duration_mean_ms") }}'
      - name: session_duration_p50_ms
        description: '{{ doc("p50") }}'
      - name: session_duration_p90_ms
        description: '{{ doc("p90") }}'
      - name: session_duration_p95_ms
        description: '{{ doc("p95") }}'
      - name: session_duration_p99_ms
        description: '{{ doc("p99") }}'
      - name: scored_session_count
        description: '{{ doc("scored_session_count") }}'
      - name: deflected_session_count
        description: '{{ doc("deflected_session_count") }}'
      - name: abandoned_session_count
        description: '{{ doc("abandoned_session_count") }}'
      - name: ambiguous_session_count
        description: '{{ doc("ambiguous_session_count") }}'
      - name: deflection_rate
        description: '{{ doc("deflection_rate") }}'
      - name: abandonment_rate
        description: '{{ doc("abandonment_rate") }}'
      - name: resolution_rated_session_count
        description: '{{ doc("resolution_rated_session_count") }}'
      - name: quality_score_count
        description: '{{ doc("quality_score_count") }}'
      - name: resolved_session_count
        description: '{{ doc("resolved_session_count") }}'
      - name: task_resolution_rate
        description: '{{ doc("task_resolution_rate") }}'
      - name: quality_score
        description: '{{ doc("quality_score") }}'
      - name: audited_session_count
        description: '{{ doc("audited_session_count") }}'
      - name: llm_step_count
        description: '{{ doc("llm_step_count") }}'
      - name: audited_llm_step_count
        description: '{{ doc("audited_llm_step_count") }}'
      - name: audit_coverage_rate
        description: '{{ doc("audit_coverage_rate") }}'
      - name: llm_call_count
        description: '{{ doc("llm_call_count") }}'
      - name: prompt_tokens
        description: '{{ doc("prompt_tokens") }}'
      - name: completion_tokens
        description: '{{ doc("completion_tokens") }}'
      - name: total_tokens
        description: '{{ doc("total_tokens") }}'
      - name: credits
        description: '{{ doc("credits") }}'
      - name: estimated_credits
        description: '{{ doc("estimated_credits") }}'
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'
      - name: credits_per_session
        description: '{{ doc("credits_per_session") }}'
      - name: credits_per_deflected_session
        description: '{{ doc("credits_per_deflected_session") }}'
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
      - name: timed_turn_count
        description: '{{ doc("timed_turn_count") }}'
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
      - name: groundedness_rated_count
        description: '{{ doc("groundedness_rated_count") }}'
      - name: toxicity_score_count
        description: '{{ doc("toxicity_score_count") }}'
      - name: screened_turn_count
        description: '{{ doc("screened_turn_count") }}'
      - name: adherence_rate
        description: '{{ doc("adherence_rate") }}'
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
      - name: toxicity
        description: '{{ doc("toxicity") }}'
      - name: pii_turn_count
        description: '{{ doc("pii_turn_count") }}'
      - name: prompt_attack_turn_count
        description: '{{ doc("prompt_attack_turn_count") }}'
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
