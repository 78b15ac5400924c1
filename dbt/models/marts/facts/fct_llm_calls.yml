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
  - name: call_is_kept_with_or_without_its_step_turn_and_session
    model: fct_llm_calls
    given:
      - input: source('lake', 'requests')
        format: csv
        rows: |
          unit_id,session_id,request_id,prompt_tokens,completion_tokens,total_tokens
          s,s,named,90,10,100
          s,s,timed,40,2,
          s,s,late,5,1,6
          alone,,alone,7,1,8
      - input: ref('int_call_turns')
        rows:
          - {unit_id: s, request_id: named, turn_id: one, llm_step_count: 1}
          - {unit_id: s, request_id: timed, turn_id: one}
      - input: ref('int_sessions')
        rows: [{session_id: s, agent_name: Service}]
      - input: ref('int_interactions')
        rows: [{interaction_id: one, topic: Orders}]
    expect:
      format: csv
      rows: |
        request_id,agent_name,topic,has_step,total_tokens
        named,Service,Orders,true,100
        timed,Service,Orders,false,42
        late,Service,,false,6
        alone,,,false,8

  - name: model_has_one_spelling
    model: fct_llm_calls
    given:
      - input: source('lake', 'requests')
        rows:
          - {request_id: a, model: OpenAI-gpt-4.1-2025-04-14}
          - {request_id: b, model: gpt-4.1-2025-04-14}
          - {request_id: c, model: llmgateway__GPT41}
          - {request_id: d, model: sfdc_ai__DefaultOpenAIGPT4OmniMini}
          - {request_id: e, model: gpt-4o-mini-2024-07-18}
          - {request_id: f, model: EinsteinHyperClassifier}
      - {input: ref('int_call_turns'), rows: []}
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
