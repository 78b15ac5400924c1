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
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: session_count, description: "Sessions that started in the period."}
      - {name: user_count, description: "Distinct users of those sessions. It does not add up across rows."}
      - {name: engagement_known_session_count, description: "Sessions whose messages have arrived."}
      - {name: engaged_session_count, description: "Sessions with a user message. NULL if no messages have arrived."}
      - {name: engagement_rate, description: "Sessions with a user message, of those whose messages have arrived. Denominator: `engagement_known_session_count`. NULL if no messages have arrived."}
      - {name: escalated_session_count, description: "Sessions that were escalated. NULL if no steps have arrived."}
      - {name: escalation_known_session_count, description: "Engaged sessions whose steps, or whose reason for ending, have arrived."}
      - {name: escalation_rate, description: "Escalated sessions, of the engaged ones. Denominator: `escalation_known_session_count`. NULL if no steps have arrived."}
      - {name: ended_session_count, description: "Sessions that have ended."}
      - {name: ended_session_turn_count, description: "Turns of the sessions that have ended."}
      - {name: turns_per_session, description: "Mean turns of an ended session, its welcome included. Denominator: `ended_session_count`."}
      - {name: timed_session_count, description: "Ended sessions with a duration."}
      - {name: session_duration_mean_ms, description: "From an ended session's first turn to the end of its last. Denominator: `timed_session_count`."}
      - {name: session_duration_p50_ms, description: "The 50th percentile. From an ended session's first turn to the end of its last. Sample: `timed_session_count`."}
      - {name: session_duration_p90_ms, description: "The 90th percentile. From an ended session's first turn to the end of its last. Sample: `timed_session_count`."}
      - {name: session_duration_p95_ms, description: "The 95th percentile. From an ended session's first turn to the end of its last. Sample: `timed_session_count`."}
      - {name: session_duration_p99_ms, description: "The 99th percentile. From an ended session's first turn to the end of its last. Sample: `timed_session_count`."}
      - {name: scored_session_count, description: "Sessions with a deflection or an abandonment score."}
      - {name: scored_engaged_session_count, description: "Engaged sessions with such a score."}
      - {name: deflected_session_count, description: "Sessions that were scored 4 or 5 and not escalated. NULL if no sessions are scored."}
      - {name: abandoned_session_count, description: "Sessions that were scored as abandoned, and neither deflected nor escalated. NULL if no sessions are scored."}
      - {name: ambiguous_session_count, description: "Sessions whose outcome is `ambiguous`. NULL if no sessions are scored."}
      - {name: deflection_rate, description: "Deflected sessions, of the engaged ones that have been scored. Denominator: `scored_engaged_session_count`. NULL if no sessions are scored."}
      - {name: abandonment_rate, description: "Abandoned sessions, of the engaged ones that have been scored. Denominator: `scored_engaged_session_count`. NULL if no sessions are scored."}
      - {name: salesforce_deflection_rate, description: "Deflected sessions, of all engaged ones. It reads low until the scores arrive. Denominator: `engaged_session_count`. NULL if no sessions are scored."}
      - {name: salesforce_abandonment_rate, description: "Abandoned sessions, of all engaged ones. It reads low until the scores arrive. Denominator: `engaged_session_count`. NULL if no sessions are scored."}
      - {name: resolution_rated_session_count, description: "Sessions with a verdict on task resolution."}
      - {name: resolved_session_count, description: "Sessions whose last verdict is `fully_resolved`. NULL if nothing is rated."}
      - {name: task_resolution_rate, description: "Sessions last rated fully resolved, of those rated. Denominator: `resolution_rated_session_count`. NULL if nothing is rated."}
      - {name: quality_score_count, description: "Moments with a quality score."}
      - {name: quality_score, description: "The mean of the moments' quality scores, from 1 to 5. Denominator: `quality_score_count`. NULL if no sessions are scored."}
      - {name: audited_session_count, description: "Sessions with an LLM call in the audit data."}
      - {name: token_counted_session_count, description: "Sessions whose tokens are known."}
      - {name: llm_step_count, description: "LLM steps."}
      - {name: audited_llm_step_count, description: "LLM steps whose tokens are in the audit data."}
      - {name: audit_coverage_rate, description: "LLM steps whose tokens are known, of all. Below 100%, token totals can be short. Denominator: `llm_step_count`. NULL if no audit data."}
      - {name: llm_call_count, description: "LLM calls of those sessions. NULL if no audit data."}
      - {name: prompt_tokens, description: "Tokens sent to the model. NULL if no audit data."}
      - {name: completion_tokens, description: "Tokens that the model wrote. NULL if no audit data."}
      - {name: total_tokens, description: "Tokens sent and written. NULL if no audit data."}
      - {name: tokens_per_session, description: "Mean tokens of the sessions whose tokens are known. Denominator: `token_counted_session_count`. NULL if no audit data."}
      - {name: costed_session_count, description: "Sessions whose usage or steps have arrived, so that their credits are known."}
      - {name: credits, description: "Flex Credits, metered or estimated. NULL if no steps have arrived."}
      - {name: estimated_credits, description: "The part of the credits that is estimated from steps or sessions. NULL if no steps have arrived."}
      - {name: cost_usd, description: "The credits at the price in the settings. Not an invoice. NULL if no steps have arrived."}
      - {name: credits_per_session, description: "Mean credits of the sessions whose credits are known. Denominator: `costed_session_count`. NULL if no steps have arrived."}
      - {name: cost_per_session, description: "Mean cost of the sessions whose credits are known. Denominator: `costed_session_count`. NULL if no steps have arrived."}
      - {name: costed_deflected_session_count, description: "Deflected sessions whose credits are known."}
      - {name: credits_per_deflected_session, description: "The credits of all scored sessions, for each one that was deflected. Denominator: `costed_deflected_session_count`. NULL if no sessions are scored."}
      - {name: turn_count, description: "Turns that started in the period, welcome turns included."}
      - {name: user_turn_count, description: "Turns with a user message. NULL if no messages have arrived."}
      - {name: error_known_turn_count, description: "Turns whose steps have arrived, or that need none, like a welcome."}
      - {name: error_turn_count, description: "Turns with a failed step. NULL if no steps have arrived."}
      - {name: error_rate, description: "Turns with a failed step, of those whose steps have arrived. Denominator: `error_known_turn_count`. NULL if no steps have arrived."}
      - {name: action_count, description: "Action steps of these turns. NULL if no steps have arrived."}
      - {name: successful_turn_count, description: "Turns with an action that did not fail. NULL if no steps have arrived."}
      - {name: success_rate, description: "Turns with an action that did not fail, of those whose steps have arrived. Denominator: `error_known_turn_count`. NULL if no steps have arrived."}
      - {name: interrupted_turn_count, description: "Turns with an `INTERRUPT_STEP` that has output. NULL if no steps have arrived."}
      - {name: interruption_rate, description: "Interrupted turns, of those whose steps have arrived. Denominator: `error_known_turn_count`. NULL if no steps have arrived."}
      - {name: answered_turn_count, description: "Turns with a user message and a reply."}
      - {name: timely_turn_count, description: "Turns with a TTFR of 60 seconds or less."}
      - {name: response_rate, description: "Turns answered within 60 seconds, of those with a user message. Denominator: `user_turn_count`. NULL if no messages have arrived."}
      - {name: ttfr_p50_ms, description: "The 50th percentile. From the user's message to the start of the first reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttfr_p90_ms, description: "The 90th percentile. From the user's message to the start of the first reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttfr_p95_ms, description: "The 95th percentile. From the user's message to the start of the first reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttfr_p99_ms, description: "The 99th percentile. From the user's message to the start of the first reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttfr_mean_ms, description: "From the user's message to the start of the first reply, in answered turns. Denominator: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttlt_p50_ms, description: "The 50th percentile. From the user's message to the end of the last reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttlt_p90_ms, description: "The 90th percentile. From the user's message to the end of the last reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttlt_p95_ms, description: "The 95th percentile. From the user's message to the end of the last reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: ttlt_p99_ms, description: "The 99th percentile. From the user's message to the end of the last reply, in answered turns. Sample: `answered_turn_count`. NULL if no messages have arrived."}
      - {name: timed_turn_count, description: "Turns with a duration, welcome turns included."}
      - {name: turn_duration_mean_ms, description: "From a turn's start to its end, in all turns, the quick welcomes included. Denominator: `timed_turn_count`."}
      - {name: turn_duration_p50_ms, description: "The 50th percentile. From a turn's start to its end, in all turns, the quick welcomes included. Sample: `timed_turn_count`."}
      - {name: turn_duration_p90_ms, description: "The 90th percentile. From a turn's start to its end, in all turns, the quick welcomes included. Sample: `timed_turn_count`."}
      - {name: turn_duration_p95_ms, description: "The 95th percentile. From a turn's start to its end, in all turns, the quick welcomes included. Sample: `timed_turn_count`."}
      - {name: turn_duration_p99_ms, description: "The 99th percentile. From a turn's start to its end, in all turns, the quick welcomes included. Sample: `timed_turn_count`."}
      - {name: timed_answered_turn_count, description: "Answered turns with a duration."}
      - {name: answered_turn_duration_p95_ms, description: "The 95th percentile. From a turn's start to its end, in the turns that TTFR is of. Sample: `timed_answered_turn_count`. NULL if no messages have arrived."}
      - {name: wait_known_turn_count, description: "Answered turns whose steps have arrived."}
      - {name: wait_llm_ms, description: "TTFR spent in an LLM step while no action ran, in all. NULL if no steps have arrived."}
      - {name: wait_action_ms, description: "TTFR spent in an action, in all. NULL if no steps have arrived."}
      - {name: wait_routing_ms, description: "TTFR spent in a topic or classifier step while no action or LLM step ran, in all. NULL if no steps have arrived."}
      - {name: wait_other_ms, description: "The rest of TTFR, in all. NULL if no steps have arrived."}
      - {name: adherence_rated_count, description: "Steps rated for instruction adherence."}
      - {name: high_adherence_count, description: "Steps rated `high`."}
      - {name: adherence_rate, description: "Steps that kept to their instructions, of those rated. Denominator: `adherence_rated_count`. NULL if nothing is rated."}
      - {name: groundedness_rated_count, description: "Turns with a verdict on groundedness. Small talk makes no claim, and is left out."}
      - {name: grounded_turn_count, description: "Turns whose last verdict is `grounded`. NULL if nothing is rated."}
      - {name: groundedness_rate, description: "Replies backed by their sources, of those rated. Small talk is left out. Denominator: `groundedness_rated_count`. NULL if nothing is rated."}
      - {name: feedback_turn_count, description: "Turns with feedback."}
      - {name: thumbs_up_count, description: "Turns whose latest feedback is good. NULL if no feedback."}
      - {name: thumbs_down_count, description: "Turns whose latest feedback is bad. NULL if no feedback."}
      - {name: positive_feedback_rate, description: "Turns with good feedback, of those with any. Denominator: `feedback_turn_count`. NULL if no feedback."}
      - {name: toxicity_score_count, description: "Generated texts with a toxicity score."}
      - {name: toxicity, description: "The mean of the generated texts' worst toxicity scores, from 0 to 1. Denominator: `toxicity_score_count`. NULL if no audit data."}
      - {name: screened_turn_count, description: "Turns with a detector's result in the audit data."}
      - {name: pii_turn_count, description: "Turns in which personal details were detected. NULL if no audit data."}
      - {name: prompt_attack_turn_count, description: "Turns in which a prompt attack was detected. NULL if no audit data."}
      - {name: token_counted_turn_count, description: "Turns that used tokens."}
      - {name: tokens_per_turn, description: "Mean tokens of the turns that used any. Denominator: `token_counted_turn_count`. NULL if no audit data."}
      - {name: error_count, description: "Failed steps that started in the period. NULL if no steps have arrived."}
      # End of what is generated.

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
