models:
  - name: int_turn_steps
    description: >-
      One row per unit and turn that steps point at. Steps outside any turn share one row for their
      unit.
    columns:
      - name: escalation_count
        description: Transfers, and runs of an action that the settings name as an escalation.

unit_tests:
  - name: transfers_and_named_actions_count_as_escalations
    model: int_turn_steps
    overrides:
      macros: {is_touched: "true"}
      vars: {escalation_actions: ["call_o'brien"]}
    given:
      - input: ref('fct_steps')
        rows:
          - {turn_id: a, step_type: ACTION_STEP, step_name: "Call_O'Brien", is_error: false}
          - {turn_id: a, step_type: ACTION_STEP, step_name: Get_Order, is_error: true}
          - {turn_id: b, step_type: LLM_STEP, step_name: "Call_O'Brien", is_error: false}
          - {turn_id: null, step_type: SESSION_END, step_name: CLOSED_TRANSFERRED}
    expect:
      rows:
        - {turn_id: a, step_count: 2, action_count: 2, error_count: 1, escalation_count: 1}
        - {turn_id: b, step_count: 1, action_count: 0, error_count: 0, escalation_count: 0}
        - {turn_id: null, step_count: 1, action_count: 0, error_count: 0, escalation_count: 1}

  - name: success_needs_an_action_and_an_interruption_needs_an_output
    model: int_turn_steps
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        rows:
          - {turn_id: a, step_type: ACTION_STEP, is_error: true}
          - {turn_id: a, step_type: ACTION_STEP, is_error: false}
          - {turn_id: a, step_type: INTERRUPT_STEP, is_error: false}
          - {turn_id: b, step_type: ACTION_STEP, is_error: true}
          - {turn_id: b, step_type: INTERRUPT_STEP, is_error: false, output_bytes: 9}
    expect:
      rows:
        - {turn_id: a, has_successful_action: true, is_interrupted: false}
        - {turn_id: b, has_successful_action: false, is_interrupted: true}
