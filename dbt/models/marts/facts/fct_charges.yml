models:
  - name: fct_charges
    description: One row per metered or estimated charge for an action, a call or a conversation.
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
        description: The id of the usage row or, if estimated, of the step or the session.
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
        description: When the usage was logged, or the step or session started.
      - name: charge_date
        description: The date of `charged_at`.
      - name: is_estimated
        description: Whether the charge is worked out from steps or sessions, and not read from a usage row.
      - name: priced_by
        description: '`action`, `minute` or `conversation`. Only an action has a turn, a topic and a name.'
      - name: quantity
        description: How many of those.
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

  - name: call_is_charged_for_each_minute_begun_and_not_for_its_actions
    model: fct_charges
    overrides:
      macros: {is_touched: "true"}
      vars: {credits_per_voice_minute: 60}
    given:
      - input: source('lake', 'usage')
        format: csv
        rows: |
          usage_id,session_id,unit_type,quantity,is_metered
          spoken,full,ACTION,1,true
          typed,chat,ACTION,1,true
      - input: ref('fct_steps')
        rows: [{step_id: run, session_id: over, step_type: ACTION_STEP}]
      - input: ref('int_sessions')
        format: csv
        rows: |
          session_id,has_usage,is_voice
          full,true,true
          over,false,true
          untimed,false,true
          chat,true,false
      - input: ref('int_interactions')
        format: csv
        rows: |
          session_id,interaction_type,started_at,ended_at
          full,TURN,2026-10-05 10:00:00,2026-10-05 10:01:00
          full,SESSION_END,2026-10-06 10:00:00,2026-10-06 10:00:00
          over,TURN,2026-10-05 10:00:00,2026-10-05 10:00:05
          over,TURN,2026-10-05 10:00:55,2026-10-05 10:01:01
    expect:
      format: csv
      rows: |
        charge_id,priced_by,quantity,is_estimated,credits,cost_usd
        full,minute,1,true,60,0.3
        over,minute,2,true,120,0.6
        untimed,minute,1,true,60,0.3
        typed,action,1,false,20,0.1

  - name: live_chat_of_a_service_agent_is_one_conversation_and_the_rest_go_by_action
    model: fct_charges
    overrides:
      macros: {is_touched: "true"}
      vars: {usd_per_conversation: 2, usd_per_credit: 0.003}
    given:
      - input: source('lake', 'usage')
        format: csv
        rows: |
          usage_id,session_id,unit_type,quantity,is_metered
          covered,busy,ACTION,5,true
          of_preview,preview,ACTION,1,true
          of_employee,employee,ACTION,1,true
          of_call,call,ACTION,1,true
          of_nobody,,ACTION,1,true
      - input: ref('fct_steps')
        rows: [{step_id: run, session_id: untyped, step_type: ACTION_STEP}]
      - input: ref('int_sessions')
        format: csv
        rows: |
          session_id,agent_type,has_usage,is_voice,is_test,is_engaged
          busy,EinsteinServiceAgent,true,false,false,true
          welcomed,AgentforceServiceAgent,false,false,false,false
          untyped,,false,false,false,true
          preview,EinsteinServiceAgent,true,false,true,true
          employee,Employee,true,false,false,true
          call,EinsteinServiceAgent,true,true,false,true
      - {input: ref('int_interactions'), rows: []}
    expect:
      format: csv
      rows: |
        charge_id,priced_by,cost_usd
        busy,conversation,2
        welcomed,conversation,2
        untyped,conversation,2
        of_preview,action,0.06
        of_employee,action,0.06
        of_call,action,0.09
        of_nobody,action,0.06
