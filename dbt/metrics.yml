# Every metric and band, declared once. The aggregates, the headline, `stdm compare`, the alerts and
# the boards all take them from here. After a change, run `make generate`.
#
# A metric stands under the fact whose rows it measures, and has one formula:
#   count: CONDITION          the rows for which it holds
#   count_distinct: VALUE
#   sum: VALUE
#   percentile: VALUE         with `rank`, and the count of its sample as `denominator`
#   numerator: FORMULA        a count or a sum, by name or written out, with `denominator`
# `denominator` names a count or a sum of the same fact, so every rate's is stored beside it. It must
# leave out the rows for which the numerator is unknown. The SQL must suit DuckDB, PostgreSQL and Trino.
#
# The other keys:
#   description   which rows it is of
#   label         its name on a screen. By default, its name in words
#   unit          count (the default), share, ms, usd or number
#   better        higher or lower, if either is
#   needs         the data without which it is NULL, and not 0
#   compare       true, or a label, to show a ratio or a percentile in `stdm compare`
#   aggregates    which agg_<name>_* tables store it, if not its fact's
#   column        its column there, if not its name
#   salesforce    the name of Salesforce's metric, and `difference`, for docs/metrics.md

# What a screen says in place of a number that the data cannot give. `lacking` finds the rows of
# fct_sessions that are without the data, so that a board can also say when only some are.
needs:
  steps: {reason: No steps have arrived, is_core: true, lacking: error_count is null}
  messages: {reason: No messages have arrived, is_core: true, lacking: is_engaged is null}
  audit: {reason: No audit data, lacking: llm_call_count is null}
  scores: {reason: No sessions are scored, lacking: is_deflected is null}
  verdicts: {reason: Nothing is rated}
  feedback: {reason: No feedback}
  intents: {reason: No intents have arrived}
  retrievals: {reason: No searches of knowledge are rated}

# Each band is named by its label and starts at its value, which it includes.
bands:
  ttfr_band:
    fact: turns
    value: ttfr_ms
    starts:
      {0-1 s: 0, 1-2 s: 1000, 2-3 s: 2000, 3-4 s: 3000, 4-6 s: 4000, 6-10 s: 6000, 10-20 s: 10000,
       20+ s: 20000}
  turn_band:
    fact: sessions
    value: turn_count
    starts: {"0": 0, "1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "6": 6, "7": 7, "8": 8, "9": 9, 10+: 10}

facts:
  sessions:
    table: fct_sessions
    date: session_date
    aggregates: [agent]
    metrics:
      session_count:
        label: sessions
        description: Sessions that started in the period.
        count: "true"
      user_count:
        label: users
        description: Distinct users of those sessions. It does not add up across rows.
        count_distinct: user_id
        salesforce: Unique users
        difference: Only a session's first user

      engagement_known_session_count:
        description: Sessions whose messages have arrived.
        count: is_engaged is not null
      engaged_session_count:
        description: Sessions with a user message.
        count: is_engaged
        needs: messages
        salesforce: Engaged sessions
        difference: A user message has the type `Input`. Salesforce goes by the sender's participant
          row, and exports often lack that link
      engagement_rate:
        description: Sessions with a user message, of those whose messages have arrived.
        numerator: engaged_session_count
        denominator: engagement_known_session_count
        unit: share
        better: higher
        needs: messages
        salesforce: Engagement rate

      escalated_session_count:
        description: Sessions that were escalated.
        count: is_escalated
        needs: steps
        salesforce: Escalated sessions
        difference: Salesforce waits 24 idle hours unless the step is a `SESSION_END`. We count it at
          once, with the end types, actions and topics that mean the same
      escalation_known_session_count:
        description: Engaged sessions whose steps, or whose reason for ending, have arrived.
        count: is_engaged and (error_count is not null or end_reason is not null)
      escalation_rate:
        description: Escalated sessions, of the engaged ones.
        numerator:
          count: is_escalated and is_engaged is not null
            and (error_count is not null or end_reason is not null)
        denominator: escalation_known_session_count
        unit: share
        better: lower
        needs: steps
        compare: true
        salesforce: Escalation rate

      ended_session_count:
        description: Sessions that have ended.
        count: is_ended
        salesforce: Ended sessions
        difference: Also ends on the session's row, or 24 hours after the start if there is no
          interaction. Those would stay open for ever
      ended_session_turn_count:
        description: Turns of the sessions that have ended.
        sum: case when is_ended then turn_count end
      turns_per_session:
        description: Mean turns of an ended session, its welcome included.
        numerator: ended_session_turn_count
        denominator: ended_session_count
        compare: true
        salesforce: Interactions per session

      timed_session_count:
        description: Ended sessions with a duration.
        count: duration_ms is not null
      session_duration_mean_ms:
        label: mean session duration
        description: From an ended session's first turn to the end of its last.
        numerator: {sum: duration_ms}
        denominator: timed_session_count
        unit: ms
        salesforce: Session duration
      session_duration_p50_ms: &session_duration
        label: session duration
        description: From an ended session's first turn to the end of its last.
        percentile: duration_ms
        rank: 50
        denominator: timed_session_count
        unit: ms
      session_duration_p90_ms: {<<: *session_duration, rank: 90}
      session_duration_p95_ms: {<<: *session_duration, rank: 95}
      session_duration_p99_ms: {<<: *session_duration, rank: 99}

      scored_session_count:
        description: Sessions with a deflection or an abandonment score.
        count: is_deflected is not null
      scored_engaged_session_count:
        description: Engaged sessions with such a score.
        count: is_engaged and is_deflected is not null
      deflected_session_count:
        description: Sessions that were scored 4 or 5 and not escalated.
        count: is_deflected
        needs: scores
        salesforce: Deflected sessions
      abandoned_session_count:
        description: Sessions that were scored as abandoned, and neither deflected nor escalated.
        count: is_abandoned
        needs: scores
        salesforce: Abandoned sessions
      ambiguous_session_count:
        description: Sessions whose outcome is `ambiguous`.
        count: case when is_deflected is not null then coalesce(outcome, '') = 'ambiguous' end
        needs: scores
        salesforce: Ambiguous sessions
        difference: Leaves out unengaged sessions
      deflection_rate:
        description: Deflected sessions, of the engaged ones that have been scored.
        numerator: {count: is_deflected and is_engaged}
        denominator: scored_engaged_session_count
        unit: share
        better: higher
        needs: scores
        compare: deflection, of scored
      abandonment_rate:
        description: Abandoned sessions, of the engaged ones that have been scored.
        numerator: {count: is_abandoned and is_engaged}
        denominator: scored_engaged_session_count
        unit: share
        better: lower
        needs: scores
      salesforce_deflection_rate:
        label: deflection, of all engaged
        description: Deflected sessions, of all engaged ones. It reads low until the scores arrive.
        numerator: {count: case when is_engaged is not null then is_deflected end, needs: scores}
        denominator: engaged_session_count
        unit: share
        better: higher
        needs: scores
        salesforce: Deflection rate
      salesforce_abandonment_rate:
        label: abandonment, of all engaged
        description: Abandoned sessions, of all engaged ones. It reads low until the scores arrive.
        numerator: {count: case when is_engaged is not null then is_abandoned end, needs: scores}
        denominator: engaged_session_count
        unit: share
        better: lower
        needs: scores
        salesforce: Abandonment rate

      resolution_rated_session_count:
        description: Sessions with a verdict on task resolution.
        count: task_resolution is not null
      resolved_session_count:
        description: Sessions whose last verdict is `fully_resolved`.
        count: task_resolution = 'fully_resolved'
        needs: verdicts
      task_resolution_rate:
        description: Sessions last rated fully resolved, of those rated.
        numerator: resolved_session_count
        denominator: resolution_rated_session_count
        unit: share
        better: higher
        needs: verdicts
        salesforce: Task resolution rate
        difference: Reads step outputs in a turn that the audit data does not rate
      quality_score_count:
        description: Moments with a quality score.
        sum: quality_score_count
      quality_score:
        description: The mean of the moments' quality scores, from 1 to 5.
        numerator: {sum: quality_score * quality_score_count, unit: number}
        denominator: quality_score_count
        unit: number
        better: higher
        needs: scores
        salesforce: Quality score
        difference: A moment scored twice counts once, with its latest

      audited_session_count:
        description: Sessions with an LLM call in the audit data.
        count: llm_call_count is not null
      token_counted_session_count:
        description: Sessions whose tokens are known.
        count: total_tokens is not null
      llm_step_count:
        description: LLM steps.
        sum: llm_step_count
      audited_llm_step_count:
        description: LLM steps whose tokens are in the audit data.
        sum: audited_llm_step_count
      audit_coverage_rate:
        label: audit coverage
        description: LLM steps whose tokens are known, of all. Below 100%, token totals can be short.
        numerator:
          {sum: case when llm_call_count is not null then audited_llm_step_count end, needs: audit}
        denominator: llm_step_count
        unit: share
        needs: audit
      llm_call_count:
        label: LLM calls
        description: LLM calls of those sessions.
        sum: llm_call_count
        needs: audit
      prompt_tokens: {description: Tokens sent to the model., sum: prompt_tokens, needs: audit}
      completion_tokens:
        {description: Tokens that the model wrote., sum: completion_tokens, needs: audit}
      total_tokens:
        {label: tokens, description: Tokens sent and written., sum: total_tokens, needs: audit}
      tokens_per_session:
        description: Mean tokens of the sessions whose tokens are known.
        numerator: total_tokens
        denominator: token_counted_session_count
        better: lower
        needs: audit
        compare: true

      costed_session_count:
        description: Sessions whose usage or steps have arrived, so that their credits are known.
        count: credits is not null
      credits: &credits
        label: Flex Credits
        description: Flex Credits, metered or estimated.
        sum: credits
        unit: number
        needs: steps
      estimated_credits: &estimated_credits
        description: The part of the credits that is estimated from steps or sessions.
        sum: case when is_credits_estimated then credits else 0 * credits end
        unit: number
        needs: steps
      metered_credits:
        description: The part of the credits that Salesforce's usage data gives.
        sum: case when is_credits_estimated then 0 * credits else credits end
        unit: number
        needs: steps
        aggregates: []
      cost_usd: &cost
        label: action cost
        description: The credits at the price in the settings. Not an invoice.
        sum: cost_usd
        unit: usd
        needs: steps
      credits_per_session:
        description: Mean credits of the sessions whose credits are known.
        numerator: credits
        denominator: costed_session_count
        unit: number
        better: lower
        needs: steps
      cost_per_session:
        description: Mean cost of the sessions whose credits are known.
        numerator: cost_usd
        denominator: costed_session_count
        unit: usd
        better: lower
        needs: steps
        compare: true
      costed_deflected_session_count:
        description: Deflected sessions whose credits are known.
        count: is_deflected and credits is not null
      credits_per_deflected_session:
        description: The credits of all scored sessions, for each one that was deflected.
        numerator: {sum: case when is_deflected is not null then credits end, unit: number}
        denominator: costed_deflected_session_count
        unit: number
        better: lower
        needs: scores

  turns:
    table: fct_turns
    date: turn_date
    aggregates: [agent, topic]
    metrics:
      turn_count:
        label: turns
        description: Turns that started in the period, welcome turns included.
        count: "true"
        salesforce: Unique interactions
        difference: Turns whose id is `NOT_SET` each count
      user_turn_count:
        label: user turns
        description: Turns with a user message.
        count: is_user_turn
        needs: messages
      turn_session_count:
        label: sessions
        description: Sessions with one of these turns. A session can count under several topics.
        count_distinct: session_id
        aggregates: [topic]
        column: session_count

      error_known_turn_count:
        description: Turns whose steps have arrived, or that need none, like a welcome.
        count: error_count is not null
      error_turn_count:
        description: Turns with a failed step.
        count: error_count > 0
        needs: steps
      error_rate:
        description: Turns with a failed step, of those whose steps have arrived.
        numerator: error_turn_count
        denominator: error_known_turn_count
        unit: share
        better: lower
        needs: steps
        compare: true
        salesforce: Error rate
        difference: Also reads an action's output. `error_source = 'message'` gives Salesforce's count
      turn_error_count:
        label: errors
        description: Failed steps of these turns.
        sum: error_count
        needs: steps
        aggregates: [topic]
        column: error_count
      action_count:
        description: Action steps of these turns.
        sum: action_count
        needs: steps
        salesforce: Agent-triggered actions
      successful_turn_count:
        description: Turns with an action that did not fail.
        count: has_successful_action
        needs: steps
      success_rate:
        description: Turns with an action that did not fail, of those whose steps have arrived.
        numerator: successful_turn_count
        denominator: error_known_turn_count
        unit: share
        better: higher
        needs: steps
        salesforce: Success rate
        difference: As for errors. A turn that needs no action is no success in either
      interrupted_turn_count:
        description: Turns with an `INTERRUPT_STEP` that has output.
        count: is_interrupted
        needs: steps
      interruption_rate:
        description: Interrupted turns, of those whose steps have arrived.
        numerator: interrupted_turn_count
        denominator: error_known_turn_count
        unit: share
        better: lower
        needs: steps
        salesforce: Interruption rate

      answered_turn_count:
        label: answered turns
        description: Turns with a user message and a reply.
        count: ttfr_ms is not null
      timely_turn_count:
        description: Turns with a TTFR of 60 seconds or less.
        count: ttfr_ms <= 60000
      response_rate:
        description: Turns answered within 60 seconds, of those with a user message.
        numerator: timely_turn_count
        denominator: user_turn_count
        unit: share
        better: higher
        needs: messages
        salesforce: Agent response rate
      ttfr_p50_ms:
        <<: &ttfr
          label: TTFR
          description: From the user's message to the start of the first reply, in answered turns.
          percentile: ttfr_ms
          denominator: answered_turn_count
          unit: ms
          better: lower
          needs: messages
        rank: 50
        compare: TTFR p50
        salesforce: Time to first agent token
        difference: Salesforce takes the latest messages, and only turns after 10 July 2026 with
          content in every message and equally many from each side. We take every answered turn,
          since a reply in two parts was still waited for
      ttfr_p90_ms: {<<: *ttfr, rank: 90}
      ttfr_p95_ms: {<<: *ttfr, rank: 95, compare: TTFR p95}
      ttfr_p99_ms: {<<: *ttfr, rank: 99}
      ttfr_mean_ms:
        label: mean TTFR
        description: From the user's message to the start of the first reply, in answered turns.
        numerator: {sum: ttfr_ms}
        denominator: answered_turn_count
        unit: ms
        better: lower
        needs: messages
      ttlt_p50_ms:
        <<: &ttlt
          <<: *ttfr
          label: TTLT
          description: From the user's message to the end of the last reply, in answered turns.
          percentile: ttlt_ms
        rank: 50
        salesforce: Time to last agent token
        difference: As for the first token
      ttlt_p90_ms: {<<: *ttlt, rank: 90}
      ttlt_p95_ms: {<<: *ttlt, rank: 95}
      ttlt_p99_ms: {<<: *ttlt, rank: 99}

      timed_turn_count:
        description: Turns with a duration, welcome turns included.
        count: duration_ms is not null
      turn_duration_mean_ms:
        label: mean turn duration
        description: From a turn's start to its end, in all turns, the quick welcomes included.
        numerator: {sum: duration_ms}
        denominator: timed_turn_count
        unit: ms
        better: lower
        salesforce: Interaction latency
      turn_duration_p50_ms: &turn_duration
        label: turn duration
        description: From a turn's start to its end, in all turns, the quick welcomes included.
        percentile: duration_ms
        rank: 50
        denominator: timed_turn_count
        unit: ms
        better: lower
      turn_duration_p90_ms: {<<: *turn_duration, rank: 90}
      turn_duration_p95_ms: {<<: *turn_duration, rank: 95}
      turn_duration_p99_ms: {<<: *turn_duration, rank: 99}
      timed_answered_turn_count:
        description: Answered turns with a duration.
        count: duration_ms is not null and ttfr_ms is not null
      answered_turn_duration_p95_ms:
        <<: *turn_duration
        label: duration of answered turns
        description: From a turn's start to its end, in the turns that TTFR is of.
        percentile: case when ttfr_ms is not null then duration_ms end
        rank: 95
        denominator: timed_answered_turn_count
        needs: messages

      wait_known_turn_count:
        description: Answered turns whose steps have arrived.
        count: wait_other_ms is not null
      wait_llm_ms: &wait
        description: TTFR spent in an LLM step while no action ran, in all.
        sum: wait_llm_ms
        unit: ms
        needs: steps
      wait_action_ms:
        <<: *wait
        description: TTFR spent in an action, in all.
        sum: wait_action_ms
      wait_routing_ms:
        <<: *wait
        description: TTFR spent in a topic or classifier step while no action or LLM step ran, in all.
        sum: wait_routing_ms
      wait_other_ms: {<<: *wait, description: "The rest of TTFR, in all.", sum: wait_other_ms}
      wait_llm_mean_ms: &mean_wait
        label: LLM
        description: Its mean part of the wait, in answered turns whose steps have arrived.
        numerator: wait_llm_ms
        denominator: wait_known_turn_count
        unit: ms
        needs: steps
        aggregates: []
      wait_action_mean_ms: {<<: *mean_wait, label: action, numerator: wait_action_ms}
      wait_routing_mean_ms: {<<: *mean_wait, label: routing, numerator: wait_routing_ms}
      wait_other_mean_ms: {<<: *mean_wait, label: other, numerator: wait_other_ms}

      adherence_rated_count:
        description: Steps rated for instruction adherence.
        sum: adherence_rated_count
      high_adherence_count:
        description: Steps rated `high`.
        sum: high_adherence_count
      adherence_rate:
        label: high adherence
        description: Steps that kept to their instructions, of those rated.
        numerator: high_adherence_count
        denominator: adherence_rated_count
        unit: share
        better: higher
        needs: verdicts
        compare: true
        salesforce: High-adherence response rate
        difference: Reads step outputs in a turn that the audit data does not rate
      groundedness_rated_count:
        description: Turns with a verdict on groundedness. Small talk makes no claim, and is left out.
        count: groundedness <> 'small_talk'
      grounded_turn_count:
        description: Turns whose last verdict is `grounded`.
        count: nullif(groundedness, 'small_talk') = 'grounded'
        needs: verdicts
      groundedness_rate:
        label: grounded
        description: Replies backed by their sources, of those rated. Small talk is left out.
        numerator: grounded_turn_count
        denominator: groundedness_rated_count
        unit: share
        better: higher
        needs: verdicts
      feedback_turn_count:
        description: Turns with feedback.
        count: feedback is not null
      thumbs_up_count:
        label: thumbs up
        description: Turns whose latest feedback is good.
        count: feedback = 'good'
        needs: feedback
        salesforce: Feedback
        difference: An edit or other reaction with no rating does not replace a rating
      thumbs_down_count:
        label: thumbs down
        description: Turns whose latest feedback is bad.
        count: feedback = 'bad'
        needs: feedback
      positive_feedback_rate:
        label: good feedback
        description: Turns with good feedback, of those with any.
        numerator: thumbs_up_count
        denominator: feedback_turn_count
        unit: share
        better: higher
        needs: feedback
      toxicity_score_count:
        description: Generated texts with a toxicity score.
        sum: toxicity_score_count
      toxicity:
        description: The mean of the generated texts' worst toxicity scores, from 0 to 1.
        numerator: {sum: toxicity * toxicity_score_count, unit: number}
        denominator: toxicity_score_count
        unit: number
        better: lower
        needs: audit
        salesforce: Toxicity
        difference: Ours is the mean of [each text's worst value](#trust-and-feedback), for content
          that can be placed in a turn
      screened_turn_count:
        description: Turns with a detector's result in the audit data.
        count: has_pii is not null
      pii_turn_count:
        description: Turns in which personal details were detected.
        count: has_pii
        needs: audit
      prompt_attack_turn_count:
        description: Turns in which a prompt attack was detected.
        count: has_prompt_attack
        needs: audit

      token_counted_turn_count:
        description: Turns that used tokens.
        count: total_tokens > 0
      tokens_per_turn:
        description: Mean tokens of the turns that used any.
        numerator: turn_tokens
        denominator: token_counted_turn_count
        better: lower
        needs: audit
      turn_llm_call_count:
        label: LLM calls
        description: LLM calls of these turns.
        sum: llm_call_count
        needs: audit
        aggregates: [topic]
        column: llm_call_count
      turn_tokens:
        label: tokens
        description: Tokens sent and written in these turns.
        sum: total_tokens
        needs: audit
        aggregates: [topic]
        column: total_tokens
      turn_credits: {<<: *credits, aggregates: [topic], column: credits}
      turn_estimated_credits:
        {<<: *estimated_credits, aggregates: [topic], column: estimated_credits}
      turn_cost_usd: {<<: *cost, aggregates: [topic], column: cost_usd}

  errors:
    table: fct_errors
    date: error_date
    needs: steps
    aggregates: [error]
    metrics:
      error_count:
        label: errors
        description: Failed steps that started in the period.
        count: "true"
        aggregates: [agent, error]
      failed_turn_count:
        label: turns
        description: Turns with one of these errors.
        count_distinct: turn_id
        column: error_turn_count
      failed_session_count:
        label: sessions
        description: Sessions with one of these errors.
        count_distinct: session_id
        column: session_count

  actions:
    table: fct_steps
    where: step_type = 'ACTION_STEP'
    date: step_date
    needs: steps
    aggregates: [action]
    metrics:
      action_session_count:
        label: sessions
        description: Sessions that ran the action.
        count_distinct: session_id
        column: session_count
      action_run_count:
        {label: runs, description: Runs of the action., count: "true", column: action_count}
      action_failure_count:
        {label: failures, description: Runs that failed., count: is_error, column: error_count}
      action_error_rate:
        label: error rate
        description: Runs that failed, of all runs.
        numerator: action_failure_count
        denominator: action_run_count
        unit: share
        better: lower
        column: error_rate
      timed_action_count:
        description: Runs with a duration.
        count: duration_ms is not null
      action_duration_mean_ms:
        label: mean duration
        description: From a run's start to its end.
        numerator: {sum: duration_ms}
        denominator: timed_action_count
        unit: ms
        better: lower
        column: duration_mean_ms
      action_duration_p50_ms: &action_duration
        label: duration
        description: From a run's start to its end.
        percentile: duration_ms
        rank: 50
        denominator: timed_action_count
        unit: ms
        better: lower
        column: duration_p50_ms
      action_duration_p90_ms: {<<: *action_duration, rank: 90, column: duration_p90_ms}
      action_duration_p95_ms: {<<: *action_duration, rank: 95, column: duration_p95_ms}
      action_duration_p99_ms: {<<: *action_duration, rank: 99, column: duration_p99_ms}

  charges:
    table: fct_charges
    date: charge_date
    time: charged_at
    aggregates: [action]
    metrics:
      charged_credits: {<<: *credits, needs: null, column: credits}
      charged_estimated_credits:
        <<: *estimated_credits
        sum: case when is_estimated then credits end
        needs: null
        column: estimated_credits
      charged_cost_usd: {<<: *cost, needs: null, column: cost_usd}

  calls:
    table: fct_llm_calls
    date: call_date
    needs: audit
    time: called_at
    aggregates: [model]
    metrics:
      call_count:
        label: calls
        description: LLM calls in the audit data.
        count: "true"
        column: llm_call_count
      call_prompt_tokens:
        label: prompt tokens
        description: Tokens sent to the model.
        sum: prompt_tokens
        needs: audit
        column: prompt_tokens
      call_completion_tokens:
        label: completion tokens
        description: Tokens that the model wrote.
        sum: completion_tokens
        needs: audit
        column: completion_tokens
      call_tokens:
        label: tokens
        description: Tokens sent and written.
        sum: total_tokens
        needs: audit
        column: total_tokens

  moments:
    table: fct_moments
    date: moment_date
    needs: intents
    aggregates: [intent]
    metrics:
      moment_count:
        label: requests
        description: Moments, each a run of turns in which the user wanted one thing.
        count: "true"
      moment_session_count:
        label: sessions
        description: Sessions with one of these moments. A session can count under several intents.
        count_distinct: session_id
        column: session_count
      escalation_known_moment_count:
        description: Moments of sessions that are known to be escalated or not.
        count: is_escalated is not null
      moment_escalation_rate:
        label: escalated
        description: Moments that were the last of an escalated session, of those for which it is known.
        numerator: {count: is_escalated}
        denominator: escalation_known_moment_count
        unit: share
        better: lower
        column: escalation_rate
      scored_moment_count:
        description: Moments of sessions with a deflection or an abandonment score.
        count: is_abandoned is not null
      moment_abandonment_rate:
        label: abandoned
        description: Moments that were the last of an abandoned session, of those in scored sessions.
        numerator: {count: is_abandoned}
        denominator: scored_moment_count
        unit: share
        better: lower
        column: abandonment_rate
      moment_failure_rate:
        label: failed
        description: Moments that ended in escalation or abandonment. It reads low until the scores arrive.
        numerator: {count: is_escalated is not null and (is_escalated or is_abandoned)}
        denominator: escalation_known_moment_count
        unit: share
        better: lower
        column: failure_rate
      rated_moment_count:
        description: Moments with a quality score.
        count: quality_score is not null
      moment_quality_score:
        label: quality
        description: The mean of these moments' quality scores, from 1 to 5.
        numerator: {sum: quality_score, unit: number}
        denominator: rated_moment_count
        unit: number
        better: higher
        column: quality_score

  retrievals:
    table: fct_retrievals
    date: retrieval_date
    needs: retrievals
    metrics:
      retrieval_count:
        {label: searches, description: Searches of knowledge that were rated., count: "true"}
      judged_retrieval_count:
        description: Searches whose scores tell whether they answered the question.
        count: is_unanswered is not null
      unanswered_retrieval_rate:
        label: unanswered
        description: Searches that found little of use and led to no answer, of those rated.
        numerator: {count: is_unanswered}
        denominator: judged_retrieval_count
        unit: share
        better: lower
      faithfulness_rated_count:
        description: Searches with a score for faithfulness.
        count: faithfulness is not null
      faithfulness:
        description: The mean of how closely replies kept to what was found, from 0 to 1.
        numerator: {sum: faithfulness, unit: number}
        denominator: faithfulness_rated_count
        unit: number
        better: higher

  findings:
    table: fct_findings
    date: finding_date
    needs: steps
    time: found_at
    metrics:
      finding_count: {label: findings, description: Faults found in sessions., count: "true"}
      finding_session_count:
        {label: sessions, description: Sessions with one of these faults., count_distinct: session_id}

  transitions:
    table: fct_topic_transitions
    date: transition_date
    metrics:
      transition_count:
        {label: moves, description: Turns whose topic differs from the one before., count: "true"}

  deliveries:
    table: log_deliveries
    date: cast(landed_at as date)
    time: landed_at
    has_traffic: false
    metrics:
      delivery_count:
        {label: deliveries, description: Deliveries that landed., count_distinct: delivery}
      held_delivery_count:
        label: held deliveries
        description: Deliveries that a check keeps out of the marts.
        count_distinct: case when status = 'held' then delivery end
      landed_row_count: {label: rows, description: Rows that landed., sum: row_count}
      new_row_count:
        label: new rows
        description: Admitted rows that the lake did not have.
        sum: case when status = 'admitted' then new_row_count end
      held_row_count:
        label: held rows
        description: Rows of held deliveries.
        sum: case when status = 'held' then row_count end
      set_aside_row_count:
        {label: rows set aside, description: Rows that could not be read., sum: set_aside_count}

  checks:
    table: log_checks
    date: cast(landed_at as date)
    time: landed_at
    has_traffic: false
    metrics:
      check_count: {label: results, description: Results of checks on deliveries., count: "true"}
