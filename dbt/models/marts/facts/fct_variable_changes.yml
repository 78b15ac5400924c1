models:
  - name: fct_variable_changes
    description: One row per variable that a step set, changed or cleared.
    config:
      meta:
        date_column: change_date
    data_tests:
      - grain:
          name: fct_variable_changes_grain
          arguments:
            columns: [step_id, variable_name]
    columns:
      - name: step_id
        description: The step that made the change.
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
      - name: step_name
        description: '{{ doc("step_name") }}'
      - name: variable_name
        description: The variable. The runtime's own are left out.
      - name: change
        description: >-
          One of `set` (it had no value), `changed` and `cleared` (it is now absent, null or
          empty). `stdm session` shows the values.
      - name: started_at
        description: '{{ doc("step_started_at") }}'
      - name: change_date
        description: '{{ doc("step_date") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: variable_is_set_changed_or_cleared_and_an_unrecorded_state_changes_nothing
    model: fct_variable_changes
    given:
      - input: ref('stg_steps')
        format: csv
        rows: |
          step_id,hashes_before,hashes_after
          a,,{order=h1}
          b,"{order=h1, tier=h2}","{order=h3, tier=h2, email=h4}"
          c,{order=h3},{}
          d,{order=h3},
          e,{order=h3},{order=h3}
      - {input: ref('int_interactions'), rows: []}
      - {input: ref('int_sessions'), rows: []}
    expect:
      format: csv
      rows: |
        step_id,variable_name,change
        a,order,set
        b,order,changed
        b,email,set
        c,order,cleared
