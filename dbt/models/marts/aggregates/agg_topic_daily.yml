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
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: turn_count, description: "Turns that started in the period, welcome turns included."}
      - {name: user_turn_count, description: "Turns with a user message. NULL if no messages have arrived."}
      - {name: session_count, description: "Sessions with one of these turns. A session can count under several topics."}
      - {name: error_known_turn_count, description: "Turns whose steps have arrived, or that need none, like a welcome."}
      - {name: error_turn_count, description: "Turns with a failed step. NULL if no steps have arrived."}
      - {name: error_rate, description: "Turns with a failed step, of those whose steps have arrived. Denominator: `error_known_turn_count`. NULL if no steps have arrived."}
      - {name: error_count, description: "Failed steps of these turns. NULL if no steps have arrived."}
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
      - {name: llm_call_count, description: "LLM calls of these turns. NULL if no audit data."}
      - {name: total_tokens, description: "Tokens sent and written in these turns. NULL if no audit data."}
      - {name: credits, description: "Flex Credits, metered or estimated. NULL if no steps have arrived."}
      - {name: estimated_credits, description: "The part of the credits that is estimated from steps or sessions. NULL if no steps have arrived."}
      - {name: cost_usd, description: "The credits at the price in the settings. Not an invoice. NULL if no steps have arrived."}
      # End of what is generated.

unit_tests:
  - name: topic_counts_each_session_once
    model: agg_topic_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        rows:
          - {session_id: s, topic: null}
          - {session_id: s, topic: Orders, error_count: 3, credits: 40}
          - {session_id: s, topic: Orders, error_count: 0, credits: 20}
    expect:
      rows:
        - {topic: null, session_count: 1, turn_count: 1, error_count: null, error_rate: null, credits: null}
        - {topic: Orders, session_count: 1, turn_count: 2, error_count: 3, error_rate: 0.5, credits: 60}
