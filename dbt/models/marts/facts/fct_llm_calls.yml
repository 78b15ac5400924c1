models:
  - name: fct_llm_calls
    description: One row per gateway request.
    config:
      meta:
        date_column: call_date
    data_tests:
      - grain:
          name: fct_llm_calls_grain
          arguments:
            columns: [request_id]
    columns:
      - name: request_id
        description: The gateway request's id, or a stable key of ours if it has none.
      - name: session_id
        description: The session that the request names. NULL for a call made outside any.
      - name: turn_id
        description: >-
          The turn of a step that names the request or its generation, else the turn that was
          running.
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
      - name: feature
        description: The Salesforce feature that made the call, such as `plannerservice`.
      - name: model
        description: '{{ doc("model") }}'
      - name: gateway_model
        description: The model as the gateway spelled it.
      - name: prompt_template
        description: '{{ doc("prompt_template") }}'
      - name: called_at
        description: When the gateway logged the request.
      - name: call_date
        description: The date of `called_at`.
      - name: prompt_tokens
        description: Tokens sent to the model.
      - name: completion_tokens
        description: Tokens that the model wrote.
      - name: total_tokens
        description: The gateway's total, else the sum of those two.
      - name: has_step
        description: Whether a step names the request or its generation.
      - name: llm_step_count
        description: LLM steps that do.
      - name: group_id
        description: The generation group, which spans a turn's calls.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: call_finds_its_turn_by_step_then_generation_then_time
    model: fct_llm_calls
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('lake', 'requests')
        format: csv
        rows: |
          unit_id,session_id,request_id,logged_at,prompt_tokens,completion_tokens,total_tokens
          s,s,named,2026-10-05 09:00:12,90,10,100
          s,s,generated,2026-10-05 09:00:12,40,2,
          s,s,overlapped,2026-10-05 09:00:09,0,0,0
          s,s,late,2026-10-05 09:05:00,5,1,6
          alone,,alone,2026-10-05 09:00:12,7,1,8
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
      - input: ref('int_sessions')
        rows: [{session_id: s, agent_name: Service}]
      - input: ref('int_interactions')
        format: csv
        rows: |
          session_id,interaction_id,interaction_type,topic,started_at,ended_at
          s,one,TURN,Orders,2026-10-05 09:00:00,2026-10-05 09:00:10
          s,two,TURN,Returns,2026-10-05 09:00:08,2026-10-05 09:00:15
    expect:
      format: csv
      rows: |
        request_id,agent_name,turn_id,topic,has_step,llm_step_count,total_tokens
        named,Service,one,Orders,true,1,100
        generated,Service,one,Orders,true,1,42
        overlapped,Service,two,Returns,false,0,0
        late,Service,,,false,0,6
        alone,,,,false,0,8

  - name: model_has_one_spelling
    model: fct_llm_calls
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('lake', 'requests')
        rows:
          - {request_id: a, model: OpenAI-gpt-4.1-2025-04-14}
          - {request_id: b, model: gpt-4.1-2025-04-14}
          - {request_id: c, model: llmgateway__GPT41}
          - {request_id: d, model: sfdc_ai__DefaultOpenAIGPT4OmniMini}
          - {request_id: e, model: gpt-4o-mini-2024-07-18}
          - {request_id: f, model: EinsteinHyperClassifier}
      - {input: "source('lake', 'responses')", rows: []}
      - {input: "source('lake', 'generations')", rows: []}
      - {input: ref('fct_steps'), rows: []}
      - {input: ref('int_sessions'), rows: []}
      - {input: ref('int_interactions'), rows: []}
    expect:
      rows:
        - {request_id: a, model: gpt-4.1}
        - {request_id: b, model: gpt-4.1}
        - {request_id: c, model: gpt-4.1}
        - {request_id: d, model: gpt-4o-mini}
        - {request_id: e, model: gpt-4o-mini}
        - {request_id: f, model: einsteinhyperclassifier}
