models:
  - name: fct_errors
    description: One row per failed step.
    config:
      meta:
        date_column: error_date
    data_tests:
      - grain:
          name: fct_errors_grain
          arguments:
            columns: [step_id]
    columns:
      - name: step_id
        description: The step that failed.
      - name: turn_id
        description: '{{ doc("step_turn_id") }}'
      - name: session_id
        description: '{{ doc("session_id") }}'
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
      - name: step_type
        description: '{{ doc("step_type") }}'
      - name: step_name
        description: '{{ doc("step_name") }}'
      - name: started_at
        description: '{{ doc("step_started_at") }}'
      - name: error_date
        description: '{{ doc("step_date") }}'
      - name: error_source
        description: '{{ doc("error_source") }}'
      - name: error_message
        description: '{{ doc("error_message") }}'
      - name: error_pattern
        description: '{{ doc("error_pattern") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: only_a_failed_step_is_an_error_and_its_safe_message_is_its_pattern
    model: fct_errors
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        rows:
          - {step_id: a, is_error: true, error_message: HTTP 503 for <*>}
          - {step_id: b, is_error: false}
    expect:
      rows:
        - {step_id: a, error_pattern: HTTP 503 for <*>}
