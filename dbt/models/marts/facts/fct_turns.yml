models:
  - name: fct_turns
    description: One row per `TURN` interaction.
    config:
      meta:
        date_column: turn_date
    data_tests:
      - grain:
          name: fct_turns_grain
          arguments:
            columns: [turn_id]
    columns:
      - name: turn_id
        description: The interaction's id, or a stable key of ours if it has none.
      - name: session_id
        description: '{{ doc("session_id") }}'
      - name: turn_number
        description: '{{ doc("turn_number") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: topic
        description: '{{ doc("topic") }}'
      - name: started_at
        description: '{{ doc("turn_started_at") }}'
      - name: ended_at
        description: When the turn ended, trust checks included.
      - name: turn_date
        description: '{{ doc("turn_date") }}'
      - name: duration_ms
        description: From the turn's start to its end.
      - name: ttfr_ms
        description: >-
          Time to first response, from the end of the first user message to the start of the first
          agent message after it. NULL without both.
      - name: ttlt_ms
        description: >-
          Time to last token, from the end of the first user message to the end of the last agent
          message.
      - name: wait_llm_ms
        description: '{{ doc("wait_llm_ms") }}'
      - name: wait_action_ms
        description: '{{ doc("wait_action_ms") }}'
      - name: wait_routing_ms
        description: '{{ doc("wait_routing_ms") }}'
      - name: wait_other_ms
        description: '{{ doc("wait_other_ms") }}'
      - name: is_user_turn
        description: Whether the turn has a user message.
      - name: step_count
        description: Steps.
      - name: llm_step_count
        description: '{{ doc("llm_step_count") }}'
      - name: action_count
        description: '{{ doc("action_count") }}'
      - name: error_count
        description: Failed steps.
      - name: has_successful_action
        description: Whether an action ran and did not fail.
      - name: is_interrupted
        description: Whether the turn has an `INTERRUPT_STEP` with an output.
      - name: llm_call_count
        description: '{{ doc("llm_call_count") }}'
      - name: total_tokens
        description: '{{ doc("total_tokens") }}'
      - name: credits
        description: '{{ doc("credits") }}'
      - name: is_credits_estimated
        description: '{{ doc("is_credits_estimated") }}'
      - name: adherence
        description: '{{ doc("adherence") }}'
      - name: adherence_rated_count
        description: '{{ doc("adherence_rated_count") }}'
      - name: high_adherence_count
        description: '{{ doc("high_adherence_count") }}'
      - name: task_resolution
        description: '{{ doc("task_resolution") }}'
      - name: groundedness
        description: '{{ doc("groundedness") }}'
      - name: feedback
        description: The latest feedback on the turn, `good` or `bad`.
      - name: toxicity
        description: '{{ doc("toxicity") }}'
      - name: toxicity_score_count
        description: '{{ doc("toxicity_score_count") }}'
      - name: has_pii
        description: Whether personal details were detected. NULL without a detector's result.
      - name: has_prompt_attack
        description: Whether a prompt attack was detected. NULL without a detector's result.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: turns_are_numbered_timed_and_dated_in_the_reporting_zone
    model: fct_turns
    overrides:
      macros: {is_touched: "true"}
      vars: {time_zone: America/New_York}
    given:
      - input: ref('int_interactions')
        format: csv
        rows: |
          unit_id,interaction_id,interaction_type,started_at,ended_at
          s,welcome,TURN,2026-10-05 03:59:59.999,2026-10-05 04:00:00.001
          s,asked,TURN,2026-10-05 04:00:10,2026-10-05 04:00:12.5
          s,backwards,TURN,2026-10-05 04:00:20,2026-10-05 04:00:19
          s,undated,TURN,,
          s,end,SESSION_END,2026-10-05 04:01:00,2026-10-05 04:01:00
      - input: ref('int_sessions')
        rows: []
      - input: ref('int_interaction_messages')
        rows:
          - {unit_id: s, interaction_id: asked, user_message_count: 1, ttfr_ms: 1450}
          - {unit_id: s, interaction_id: null, user_message_count: 1}
      - input: ref('int_turn_steps')
        rows: [{turn_id: asked, step_count: 4}, {turn_id: null, step_count: 1}]
      - {input: ref('int_turn_waits'), rows: []}
      - {input: ref('int_turn_verdicts'), rows: []}
      - {input: ref('int_turn_audit'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,turn_number,turn_date,duration_ms,ttfr_ms,is_user_turn,step_count
        welcome,1,2026-10-04,2,,false,0
        asked,2,2026-10-05,2500,1450,true,4
        backwards,3,2026-10-05,,,false,0
        undated,4,,,,false,0

  - name: waits_add_up_to_ttfr_and_tokens_are_zero_only_in_an_audited_session
    model: fct_turns
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_interactions')
        rows:
          - {unit_id: s, session_id: s, interaction_id: busy, interaction_type: TURN}
          - {unit_id: s, session_id: s, interaction_id: welcome, interaction_type: TURN}
          - {unit_id: t, session_id: t, interaction_id: bare, interaction_type: TURN}
      - input: ref('int_sessions')
        rows: [{session_id: s, has_requests: true}, {session_id: t, has_requests: false}]
      - input: ref('int_interaction_messages')
        rows:
          - {unit_id: s, interaction_id: busy, ttfr_ms: 1000}
          - {unit_id: t, interaction_id: bare, ttfr_ms: 700}
      - input: ref('int_turn_waits')
        rows: [{turn_id: busy, llm_ms: 500, action_ms: 300, routing_ms: 50}]
      - input: ref('fct_llm_calls')
        rows: [{turn_id: busy, total_tokens: 100}, {turn_id: busy, total_tokens: 42}]
      - input: ref('fct_charges')
        rows: [{unit_id: s, turn_id: busy, credits: 20}, {unit_id: s, turn_id: busy, credits: 20}]
      - {input: ref('int_turn_steps'), rows: []}
      - {input: ref('int_turn_verdicts'), rows: []}
      - {input: ref('int_turn_audit'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,wait_llm_ms,wait_other_ms,llm_call_count,total_tokens,credits
        busy,500,150,2,142,40
        welcome,,,0,0,0
        bare,0,700,,,0
