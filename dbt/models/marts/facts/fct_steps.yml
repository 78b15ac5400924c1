models:
  - name: fct_steps
    description: One row per step.
    config:
      meta:
        date_column: step_date
    data_tests:
      - grain:
          name: fct_steps_grain
          arguments:
            columns: [step_id]
    columns:
      - name: step_id
        description: The step's id, or a stable key of ours if it has none.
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
      - name: sub_type
        description: The kind of action, such as `flow` or `apex`.
      - name: started_at
        description: '{{ doc("step_started_at") }}'
      - name: ended_at
        description: When the step ended.
      - name: step_date
        description: '{{ doc("step_date") }}'
      - name: duration_ms
        description: >-
          From the step's start to its end. Steps overlap, so their sum is not a turn's duration.
      - name: is_error
        description: Whether the step failed.
      - name: error_source
        description: '{{ doc("error_source") }}'
      - name: error_message
        description: '{{ doc("error_message") }}'
      - name: input_bytes
        description: The size of the step's input.
      - name: output_bytes
        description: The size of the step's output.
      - name: adherence
        description: '{{ doc("adherence") }}'
      - name: task_resolution
        description: '{{ doc("task_resolution") }}'
      - name: groundedness
        description: '{{ doc("groundedness") }}'
      - name: verdict_source
        description: >-
          Where the step's verdicts were read, `audit` (by its generation) or `payload` (its
          output).
      - name: request_id
        description: The gateway request in the audit data.
      - name: generation_id
        description: The generation in the audit data.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: step_is_kept_with_or_without_its_turn
    model: fct_steps
    given:
      - input: ref('stg_steps')
        rows:
          - {step_id: a, interaction_id: turn, session_id: s, error_source: payload}
          - {step_id: b, interaction_id: end, session_id: s}
          - {step_id: c, interaction_id: late}
          - {step_id: d}
      - input: ref('int_interactions')
        rows:
          - {interaction_id: turn, interaction_type: TURN, topic: Orders}
          - {interaction_id: end, interaction_type: SESSION_END}
      - input: ref('int_sessions')
        rows: [{session_id: s, agent_name: Service, is_test: true}]
      - {input: ref('int_detections'), rows: []}
    expect:
      format: csv
      rows: |
        step_id,turn_id,agent_name,is_test,topic,is_error
        a,turn,Service,true,Orders,true
        b,,Service,true,,false
        c,late,,false,,false
        d,,,false,,false

  - name: audit_verdict_comes_before_the_payloads
    model: fct_steps
    given:
      - input: ref('stg_steps')
        rows:
          - {unit_id: s, step_id: a, generation_id: rated, adherence: high}
          - {unit_id: s, step_id: b, generation_id: screened, adherence: high}
          - {unit_id: s, step_id: c}
      - input: ref('int_detections')
        rows: [{unit_id: s, subject_id: rated, adherence: low}, {unit_id: s, subject_id: screened}]
      - {input: ref('int_interactions'), rows: []}
      - {input: ref('int_sessions'), rows: []}
    expect:
      rows:
        - {step_id: a, adherence: low, verdict_source: audit}
        - {step_id: b, adherence: high, verdict_source: payload}
        - {step_id: c, adherence: null, verdict_source: null}
