models:
  - name: fct_topic_transitions
    description: One row per move between topics within a session.
    config:
      meta:
        date_column: transition_date
    data_tests:
      - grain:
          name: fct_topic_transitions_grain
          arguments:
            columns: [turn_id]
    columns:
      - name: turn_id
        description: The turn that entered the new topic.
      - name: session_id
        description: The session's id.
      - name: turn_number
        description: '{{ doc("turn_number") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: from_topic
        description: The topic of the last earlier turn that had one.
      - name: to_topic
        description: The topic of this turn.
      - name: started_at
        description: '{{ doc("turn_started_at") }}'
      - name: transition_date
        description: '{{ doc("turn_date") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: transition_is_a_change_of_topic_within_a_session
    model: fct_topic_transitions
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_turns')
        format: csv
        rows: |
          session_id,turn_number,topic
          s,1,
          s,2,Orders
          s,3,Orders
          s,4,
          s,5,Returns
          s,6,Orders
          t,1,Billing
    expect:
      rows:
        - {session_id: s, turn_number: 5, from_topic: Orders, to_topic: Returns}
        - {session_id: s, turn_number: 6, from_topic: Returns, to_topic: Orders}
