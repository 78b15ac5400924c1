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
          turn_date,ttfr_ms,error_count,is_user_turn,step_count
          2026-10-05,,0,false,0
          2026-10-05,1000,0,true,0
          2026-10-05,2000,2,true,3
          2026-10-05,4000,0,true,1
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
          deflection_rate: null
          abandonment_rate: null
          task_resolution_rate: null
          quality_score: null
          total_tokens: null
          audit_coverage_rate: null
          adherence_rate: null
          thumbs_up_count: null
          toxicity: null
          pii_turn_count: null

  - name: outcome_rates_divide_by_engaged_sessions
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_sessions')
        format: csv
        rows: |
          user_id,is_engaged,outcome,is_deflected,is_abandoned,task_resolution,duration_ms,credits
          ann,true,deflected,true,false,fully_resolved,1000,40
          ann,true,deflected,true,false,partially_resolved,2000,20
          bob,true,abandoned,false,true,,6000,20
          cy,true,ambiguous,false,false,,,0
          ,false,unengaged,,,,,0
      - {input: ref('fct_turns'), rows: []}
      - {input: ref('fct_errors'), rows: []}
    expect:
      rows:
        - user_count: 3
          scored_session_count: 4
          ambiguous_session_count: 1
          deflection_rate: 0.5
          abandonment_rate: 0.25
          task_resolution_rate: 0.5
          session_duration_mean_ms: 3000
          credits_per_session: 16
          credits_per_deflected_session: 40
          cost_usd: 0.4

  - name: quality_is_a_mean_of_moments_and_coverage_counts_unaudited_sessions
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_sessions')
        format: csv
        rows: |
          quality_score,quality_score_count,llm_call_count,total_tokens,llm_step_count,audited_llm_step_count
          5,3,5,900,3,3
          1,1,,,1,0
      - {input: ref('fct_turns'), rows: []}
      - {input: ref('fct_errors'), rows: []}
    expect:
      rows:
        - {quality_score: 4, audited_session_count: 1, total_tokens: 900, audit_coverage_rate: 0.75}

  - name: response_rate_is_per_user_turn_and_success_per_turn
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        format: csv
        rows: |
          is_user_turn,ttfr_ms,ttlt_ms,duration_ms,action_count,has_successful_action,is_interrupted,step_count
          false,,,400,0,false,false,0
          true,1000,2000,2600,2,true,false,2
          true,60000,61000,62000,1,true,false,1
          true,60001,63000,64000,1,false,false,1
          true,,,1000,0,false,true,0
      - {input: ref('fct_sessions'), rows: []}
      - {input: ref('fct_errors'), rows: []}
    expect:
      rows:
        - response_rate: 0.5
          success_rate: 0.4
          interruption_rate: 0.2
          action_count: 4
          ttlt_p50_ms: 61000
          turn_duration_mean_ms: 26000

  - name: error_and_success_rates_are_unknown_until_a_user_turn_has_steps
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        rows:
          - {is_user_turn: false, step_count: 1, error_count: 0, has_successful_action: false}
          - {is_user_turn: true, step_count: 0, error_count: 0, has_successful_action: false}
      - {input: ref('fct_sessions'), rows: []}
      - {input: ref('fct_errors'), rows: []}
    expect:
      rows:
        - {turn_count: 2, error_rate: null, success_rate: null}

  - name: trust_rates_divide_by_what_was_rated
    model: agg_agent_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        format: csv
        rows: |
          adherence_rated_count,high_adherence_count,groundedness,feedback,toxicity,toxicity_score_count,has_pii
          2,1,grounded,good,0.1,3,true
          1,1,ungrounded,bad,0.5,1,false
          1,1,small_talk,,,0,
      - {input: ref('fct_sessions'), rows: []}
      - {input: ref('fct_errors'), rows: []}
    expect:
      rows:
        - adherence_rate: 0.75
          groundedness_rate: 0.5
          thumbs_up_count: 1
          thumbs_down_count: 1
          positive_feedback_rate: 0.5
          toxicity: 0.2
          screened_turn_count: 2
          pii_turn_count: 1
