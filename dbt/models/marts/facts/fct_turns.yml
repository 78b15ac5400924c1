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
      - name: asked_at
        description: When the user's first message ended. TTFR counts from then.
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
        description: Whether the turn has a user message. NULL until its session's messages arrive.
      - name: step_count
        description: The steps that have arrived.
      - name: llm_step_count
        description: '{{ doc("llm_step_count") }}'
      - name: action_count
        description: '{{ doc("action_count") }}'
      - name: error_count
        description: Failed steps. NULL until the turn's steps arrive, as is all that they tell.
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
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'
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
  - name: turn_has_zero_tokens_only_in_an_audited_session
    model: fct_turns
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_turns')
        rows:
          - {unit_id: s, session_id: s, turn_id: busy}
          - {unit_id: s, session_id: s, turn_id: welcome}
          - {unit_id: t, session_id: t, turn_id: bare}
      - input: ref('int_sessions')
        rows: [{session_id: s, has_requests: true}, {session_id: t, has_requests: false}]
      - input: ref('int_turn_steps')
        rows: [{session_id: s, turn_id: busy, step_count: 4}, {turn_id: null, step_count: 1}]
      - input: ref('fct_llm_calls')
        rows: [{turn_id: busy, total_tokens: 100}, {turn_id: busy, total_tokens: 42}]
      - input: ref('fct_charges')
        rows: [{unit_id: s, turn_id: busy, credits: 20}, {unit_id: s, turn_id: busy, credits: 20}]
      - {input: ref('int_turn_verdicts'), rows: []}
      - {input: ref('int_turn_audit'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,step_count,llm_call_count,total_tokens,credits
        busy,4,2,142,40
        welcome,0,0,0,0
        bare,0,,,

  - name: question_without_steps_has_neither_failed_nor_cost_nothing
    model: fct_turns
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_turns')
        rows:
          - {session_id: s, turn_id: welcome, has_user_message: false}
          - {session_id: s, turn_id: answered, has_user_message: true, wait_other_ms: 5}
          - {session_id: s, turn_id: waiting, has_user_message: true, wait_other_ms: 900}
          - {session_id: silent, turn_id: only_welcome, has_user_message: false}
          - {session_id: unknown, turn_id: bare}
      - input: ref('int_sessions')
        rows:
          - {session_id: s, is_engaged: true, needs_no_steps: false}
          - {session_id: silent, is_engaged: false, needs_no_steps: true}
          - {session_id: unknown, needs_no_steps: false}
      - input: ref('int_turn_steps')
        rows: [{session_id: s, turn_id: answered, error_count: 1}]
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
      - {input: ref('int_turn_verdicts'), rows: []}
      - {input: ref('int_turn_audit'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,is_user_turn,error_count,credits,wait_other_ms
        welcome,false,0,0,
        answered,true,1,0,5
        waiting,true,,,
        only_welcome,false,0,0,
        bare,,,,

  - name: turn_of_a_call_priced_by_the_minute_has_no_credits_of_its_own
    model: fct_turns
    overrides:
      macros: {is_touched: "true"}
      vars: {credits_per_voice_minute: 60}
    given:
      - input: ref('int_turns')
        rows: [{session_id: call, turn_id: spoken}, {session_id: chat, turn_id: typed}]
      - input: ref('int_sessions')
        rows:
          - {session_id: call, is_voice: true, has_usage: true}
          - {session_id: chat, is_voice: false, has_usage: true}
      - {input: ref('int_turn_steps'), rows: []}
      - {input: ref('fct_llm_calls'), rows: []}
      - {input: ref('fct_charges'), rows: []}
      - {input: ref('int_turn_verdicts'), rows: []}
      - {input: ref('int_turn_audit'), rows: []}
    expect:
      rows: [{turn_id: spoken, credits: null}, {turn_id: typed, credits: 0}]
