models:
  - name: int_call_turns
    description: One row per unit and request that a step points at or a turn spans.
    columns:
      - name: llm_step_count
        description: LLM steps that point at the request. NULL if no step of any type does.

unit_tests:
  - name: call_finds_its_turn_by_step_then_generation_then_time
    model: int_call_turns
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('lake', 'requests')
        format: csv
        rows: |
          unit_id,session_id,request_id,logged_at
          s,s,named,2026-10-05 09:00:12
          s,s,generated,2026-10-05 09:00:12
          s,s,overlapped,2026-10-05 09:00:09
          s,s,late,2026-10-05 09:05:00
          alone,,alone,2026-10-05 09:00:12
      - input: source('lake', 'responses')
        rows: [{unit_id: s, response_id: r, request_id: generated}]
      - input: source('lake', 'generations')
        rows:
          - {unit_id: s, generation_id: g1, response_id: r}
          - {unit_id: s, generation_id: g2, response_id: r}
      - input: ref('fct_steps')
        rows:
          - {unit_id: s, turn_id: one, step_type: LLM_STEP, request_id: named}
          - {unit_id: s, turn_id: one, step_type: TRUST_GUARDRAILS_STEP, request_id: named}
          - {unit_id: s, turn_id: one, step_type: LLM_STEP, generation_id: g2}
      - input: ref('int_interactions')
        format: csv
        rows: |
          session_id,interaction_id,interaction_type,started_at,ended_at
          s,one,TURN,2026-10-05 09:00:00,2026-10-05 09:00:10
          s,two,TURN,2026-10-05 09:00:08,2026-10-05 09:00:15
    expect:
      rows:
        - {request_id: named, turn_id: one, llm_step_count: 1}
        - {request_id: generated, turn_id: one, llm_step_count: 1}
        - {request_id: overlapped, turn_id: two, llm_step_count: null}
