models:
  - name: stg_steps
    description: One row per step of the touched units.
    columns:
      - name: step_type
        description: '{{ doc("step_type") }}'
      - name: step_name
        description: '{{ doc("step_name") }}'
      - name: error_source
        description: '{{ doc("error_source") }}'
      - name: error_message
        description: '{{ doc("error_message") }}'

unit_tests:
  - name: error_is_a_real_message_or_else_a_failed_action
    model: stg_steps
    given:
      - input: source('lake', 'steps')
        rows:
          - {step_id: a, step_type: LLM_STEP, error_message: Timed out}
          - {step_id: b, error_message: None}
          - {step_id: c, error_message: null}
          - {step_id: d, error_message: None of the rows matched}
          - {step_id: e, step_type: ACTION_STEP, payload_status: success}
          - {step_id: f, step_type: ACTION_STEP, payload_status: error, payload_error: Locked}
          - {step_id: g, step_type: ACTION_STEP, payload_status: timeout, error_message: None}
          - {step_id: h, step_type: ACTION_STEP, payload_status: error, error_message: Denied}
          - {step_id: i, step_type: LLM_STEP, payload_status: error}
    expect:
      format: csv
      rows: |
        step_id,error_source,error_message
        a,message,Timed out
        b,,
        c,,
        d,message,None of the rows matched
        e,,
        f,payload,Locked
        g,payload,The action reported timeout
        h,message,Denied
        i,,

  - name: steps_take_the_real_orgs_types_and_lose_planner_ids
    model: stg_steps
    given:
      - input: source('lake', 'steps')
        format: csv
        rows: |
          step_type,step_name
          FunctionStep,Orders_16jAB000000abcD.Get_Order_179AB000000wxyZ
          ACTION_STEP,Orders_16jAB000000abcD.Get_Recommendations
          ACTION_STEP,Get_Recommendations
          TRANSITION_STEP,Orders_16jAB000000abcD
          TOPIC_CLASSIFICATION_STEP,agent_router
          LLMExecutionStep,Plan
          LLM_REASONING_STEP,Reply
          NEW_KIND_OF_STEP,pre_orchestration.guardrail
    expect:
      format: csv
      rows: |
        step_type,step_name
        ACTION_STEP,Get_Order
        ACTION_STEP,Get_Recommendations
        ACTION_STEP,Get_Recommendations
        TOPIC_STEP,Orders
        CLASSIFIER_STEP,agent_router
        LLM_STEP,Plan
        LLM_STEP,Reply
        NEW_KIND_OF_STEP,pre_orchestration.guardrail

  - name: actions_output_is_no_verdict
    model: stg_steps
    given:
      - input: source('lake', 'steps')
        rows:
          - {step_id: a, step_type: LLM_STEP, groundedness: small_talk}
          - {step_id: b, step_type: FunctionStep, groundedness: small_talk}
    expect:
      rows: [{step_id: a, groundedness: small_talk}, {step_id: b, groundedness: null}]
