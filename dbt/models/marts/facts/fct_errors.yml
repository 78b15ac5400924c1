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
  - name: pattern_takes_out_ids_numbers_and_quoted_values
    model: fct_errors
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        rows:
          - {step_id: a, is_error: true, error_message: Case 500AB000000abcD is locked}
          - {step_id: b, is_error: true, error_message: "Can't find 'Ann's order' or \"A-17\""}
          - {step_id: c, is_error: true, error_message: "Took 1,250.5 ms  at 2026-10-05"}
          - {step_id: d, is_error: true, error_message: Job abcdefab-12ab-4cde-afed-0123456789ab}
          - {step_id: e, is_error: true, error_message: OAuth2 refused Address2__c}
          - {step_id: f, is_error: true, error_message: 'No "Ann" in 3'}
          - {step_id: g, is_error: false}
    expect:
      rows:
        - {step_id: a, error_pattern: Case <*> is locked}
        - {step_id: b, error_pattern: "Can't find <*> or <*>"}
        - {step_id: c, error_pattern: Took <*> ms at <*>}
        - {step_id: d, error_pattern: Job <*>}
        - {step_id: e, error_pattern: OAuth2 refused Address2__c}
        - {step_id: f, error_pattern: No <*> in <*>}
