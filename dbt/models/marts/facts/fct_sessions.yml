models:
  - name: fct_sessions
    description: One row per session id seen in any source table.
    config:
      meta:
        date_column: session_date
    data_tests:
      - grain:
          name: fct_sessions_grain
          arguments:
            columns: [session_id]
    columns:
      - name: session_id
        description: The session's id.
      - name: source
        description: >-
          Where the session came from: `stdm` for session tracing, `trace` for trace files alone.
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: agent_type
        description: That agent's type, such as `EinsteinServiceAgent`.
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: user_id
        description: The Salesforce id of the session's first user.
      - name: messaging_session_id
        description: The messaging session, which can span several agent sessions.
      - name: started_at
        description: >-
          When the session started. Without a session row, the time of its earliest other row.
      - name: session_date
        description: The date on which the session started.
      - name: last_activity_at
        description: The end of the last interaction, or the session's start if it has none.
      - name: times_out_at
        description: 24 hours after the last activity. NULL if the session has an end event.
      - name: duration_ms
        description: >-
          From the first turn's start to the last turn's end. NULL until the session has ended.
      - name: longest_wait_ms
        description: The highest TTFR of its turns. NULL if none was answered.
      - name: turn_count
        description: Turns, the welcome turn included.
      - name: user_turn_count
        description: '{{ doc("user_turn_count") }}'
      - name: topic_count
        description: Distinct topics.
      - name: step_count
        description: Steps, those of the session's end included.
      - name: action_count
        description: '{{ doc("action_count") }}'
      - name: error_count
        description: Failed steps. NULL until the session's steps arrive, as is all that they tell.
      - name: error_turn_count
        description: '{{ doc("error_turn_count") }}'
      - name: is_engaged
        description: Whether the session has a user message. NULL until its messages arrive.
      - name: is_ended
        description: Whether the session has an end event, or has reached `times_out_at`.
      - name: end_reason
        description: The name of the last `SESSION_END` step, else the session's end type.
      - name: is_escalated
        description: >-
          Whether the session was transferred, or reached an action or topic that the settings name
          as an escalation. NULL while it has neither steps nor a reason for ending.
      - name: is_deflected
        description: >-
          Whether it was not escalated and its deflection score is 4 or more. NULL without scores.
      - name: is_abandoned
        description: >-
          Whether it was scored as abandoned, and was neither escalated nor deflected. NULL without
          scores.
      - name: outcome
        description: >-
          The first that applies of `escalated`, `unengaged`, `deflected`, `abandoned` and
          `ambiguous`, else NULL.
      - name: intent
        description: The intent of its first moment that has one. NULL where there is none.
      - name: deflection_score
        description: The latest deflection score, from 0 to 5.
      - name: quality_score
        description: '{{ doc("quality_score") }}'
      - name: quality_score_count
        description: '{{ doc("quality_score_count") }}'
      - name: task_resolution
        description: '{{ doc("task_resolution") }}'
      - name: adherence_rated_count
        description: '{{ doc("adherence_rated_count") }}'
      - name: high_adherence_count
        description: '{{ doc("high_adherence_count") }}'
      - name: thumbs_up_count
        description: '{{ doc("thumbs_up_count") }}'
      - name: thumbs_down_count
        description: '{{ doc("thumbs_down_count") }}'
      - name: llm_call_count
        description: '{{ doc("llm_call_count") }}'
      - name: prompt_tokens
        description: '{{ doc("prompt_tokens") }}'
      - name: completion_tokens
        description: '{{ doc("completion_tokens") }}'
      - name: total_tokens
        description: '{{ doc("total_tokens") }}'
      - name: llm_step_count
        description: '{{ doc("llm_step_count") }}'
      - name: audited_llm_step_count
        description: '{{ doc("audited_llm_step_count") }}'
      - name: credits
        description: '{{ doc("credits") }}'
      - name: is_credits_estimated
        description: '{{ doc("is_credits_estimated") }}'
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: ended_session_lasts_from_its_first_turn_to_its_last
    model: fct_sessions
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_sessions')
        rows:
          - {session_id: ended, is_engaged: true}
          - {session_id: open, is_engaged: true}
          - {session_id: empty, is_engaged: false, needs_no_steps: true}
      - input: ref('int_session_ends')
        rows:
          - {session_id: ended, is_ended: true}
          - {session_id: open, is_ended: false}
          - {session_id: empty, is_ended: true}
      - input: ref('fct_turns')
        format: csv
        rows: |
          session_id,is_user_turn,started_at,ended_at
          ended,false,2026-10-05 09:00:00,2026-10-05 09:00:01
          ended,true,2026-10-05 09:01:00,2026-10-05 09:01:02.5
          open,true,2026-10-05 10:00:00,2026-10-05 10:00:02
      - input: ref('int_turn_steps')
        rows: [{session_id: ended, error_count: 2}, {session_id: ended, error_count: 1}]
      - {input: ref('int_session_scores'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
    expect:
      format: csv
      rows: |
        session_id,duration_ms,turn_count,user_turn_count,error_count,total_tokens
        ended,62500,2,1,3,
        open,,1,1,,
        empty,,0,0,0,

  - name: outcome_is_escalated_before_unengaged
    model: fct_sessions
    overrides:
      macros: {is_touched: "true"}
      vars: {escalation_topics: [Handoff]}
    given:
      - input: ref('int_sessions')
        rows:
          - {session_id: by_step, is_engaged: false}
          - {session_id: by_topic, is_engaged: true}
          - {session_id: silent, is_engaged: false, needs_no_steps: true}
          - {session_id: served, is_engaged: true}
          - {session_id: bare}
      - input: ref('int_session_ends')
        rows:
          - {session_id: by_step}
          - {session_id: by_topic}
          - {session_id: silent}
          - {session_id: served, end_reason: EXPIRED}
          - {session_id: bare}
      - input: ref('fct_turns')
        rows: [{session_id: by_topic, topic: Handoff}, {session_id: served, topic: Orders}]
      - input: ref('int_turn_steps')
        rows: [{session_id: by_step, escalation_count: 1}]
      - {input: ref('int_session_scores'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
    expect:
      rows:
        - {session_id: by_step, is_engaged: false, is_escalated: true, outcome: escalated}
        - {session_id: by_topic, is_engaged: true, is_escalated: true, outcome: escalated}
        - {session_id: silent, is_engaged: false, is_escalated: false, outcome: unengaged}
        - {session_id: served, is_engaged: true, is_escalated: false, outcome: null}
        - {session_id: bare, is_engaged: null, is_escalated: null, outcome: null}

  - name: scores_decide_the_outcome_of_a_session_that_was_not_escalated
    model: fct_sessions
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_sessions')
        rows: &scored
          - {session_id: handed}
          - {session_id: helped}
          - {session_id: left}
          - {session_id: unclear}
          - {session_id: low}
          - {session_id: unscored}
      - input: ref('int_session_ends')
        rows: *scored
      - input: ref('int_session_scores')
        rows:
          - {session_id: handed, scored_as: deflected}
          - {session_id: helped, scored_as: deflected}
          - {session_id: left, scored_as: abandoned}
          - {session_id: unclear, scored_as: ambiguous}
          - {session_id: low, scored_as: undecided}
      - input: ref('int_turn_steps')
        rows: [{session_id: handed, escalation_count: 1}]
      - {input: ref('fct_turns'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
    expect:
      format: csv
      rows: |
        session_id,outcome,is_deflected,is_abandoned
        handed,escalated,false,false
        helped,deflected,true,false
        left,abandoned,false,true
        unclear,ambiguous,false,false
        low,,false,false
        unscored,,,

  - name: session_adds_up_its_calls_and_charges_and_keeps_its_last_resolution
    model: fct_sessions
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_sessions')
        rows: [{session_id: s, has_usage: true}, {session_id: t, has_usage: false}]
      - input: ref('int_session_ends')
        rows: [{session_id: s}, {session_id: t}]
      - input: ref('fct_turns')
        rows:
          - {session_id: s, turn_number: 1, task_resolution: unresolved, feedback: bad}
          - {session_id: s, turn_number: 2, task_resolution: fully_resolved}
          - {session_id: s, turn_number: 3}
          - {session_id: t, turn_number: 1}
      - input: ref('fct_llm_calls')
        rows:
          - {session_id: s, total_tokens: 100, llm_step_count: 1}
          - {session_id: s, total_tokens: 42, llm_step_count: 0}
      - input: ref('fct_charges')
        rows: [{session_id: s, credits: 20}, {session_id: s, credits: 40}]
      - {input: ref('int_turn_steps'), rows: []}
      - {input: ref('int_session_scores'), rows: []}
    expect:
      format: csv
      rows: |
        session_id,task_resolution,thumbs_up_count,total_tokens,audited_llm_step_count,cost_usd,is_credits_estimated
        s,fully_resolved,0,142,1,0.3,false
        t,,,,0,,true

  - name: call_priced_by_the_minute_is_an_estimate_that_needs_no_steps
    model: fct_sessions
    overrides:
      macros: {is_touched: "true"}
      vars: {credits_per_voice_minute: 60}
    given:
      - input: ref('int_sessions')
        rows:
          - {session_id: s, is_voice: true, has_usage: true}
          - {session_id: t, is_voice: true, has_usage: false}
      - input: ref('int_session_ends')
        rows: [{session_id: s}, {session_id: t}]
      - input: ref('fct_charges')
        rows: [{session_id: s, credits: 60}, {session_id: t, credits: 120}]
      - {input: ref('fct_turns'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('int_turn_steps'), rows: []}
      - {input: ref('int_session_scores'), rows: []}
    expect:
      rows:
        - {session_id: s, credits: 60, is_credits_estimated: true}
        - {session_id: t, credits: 120, is_credits_estimated: true}
