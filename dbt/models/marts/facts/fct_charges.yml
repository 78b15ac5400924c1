models:
  - name: fct_charges
    description: One row per metered or estimated charge for an action.
    config:
      meta:
        date_column: charge_date
    data_tests:
      - grain:
          name: fct_charges_grain
          arguments:
            columns: [charge_id, is_estimated]
    columns:
      - name: charge_id
        description: The id of the usage row or, if estimated, of the step.
      - name: turn_id
        description: The interaction in which the action ran.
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
      - name: action_name
        description: The action, without planner ids.
      - name: charged_at
        description: When the usage was logged or the step started.
      - name: charge_date
        description: The date of `charged_at`.
      - name: is_estimated
        description: Whether the charge is an action step of a session that has no usage rows.
      - name: credits
        description: '{{ doc("credits") }}'
      - name: cost_usd
        description: '{{ doc("cost_usd") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: actions_are_estimated_only_in_a_session_with_no_usage
    model: fct_charges
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('lake', 'usage')
        format: csv
        rows: |
          usage_id,session_id,unit_type,quantity,is_metered,is_billable
          twice,metered,ACTION,2,TRUE,true
          free,metered,ACTION,1,false,true
          prompt,metered,PROMPT,1,true,true
      - input: ref('fct_steps')
        rows:
          - {step_id: counted_already, session_id: metered, step_type: ACTION_STEP}
          - {step_id: typed, session_id: chat, step_type: ACTION_STEP}
          - {step_id: thought, session_id: chat, step_type: LLM_STEP}
          - {step_id: spoken, session_id: call, step_type: ACTION_STEP}
      - input: ref('int_sessions')
        rows:
          - {session_id: metered, has_usage: true, is_voice: false}
          - {session_id: chat, has_usage: false, is_voice: false}
          - {session_id: call, has_usage: false, is_voice: true}
      - {input: ref('int_interactions'), rows: []}
    expect:
      rows:
        - {charge_id: twice, is_estimated: false, credits: 40, cost_usd: 0.2}
        - {charge_id: typed, is_estimated: true, credits: 20, cost_usd: 0.1}
        - {charge_id: spoken, is_estimated: true, credits: 30, cost_usd: 0.15}
