models:
  - name: fct_waiting_rows
    description: One row per unit, source table and parent table, for rows whose parent is missing.
    data_tests:
      - grain:
          name: fct_waiting_rows_grain
          arguments:
            columns: [unit_id, source_table, parent_table]
    columns:
      - name: source_table
        description: The table that the rows are in.
      - name: parent_table
        description: The table that lacks their parent.
      - name: row_count
        description: Rows that are waiting.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: row_waits_only_for_a_parent_that_it_names
    model: fct_waiting_rows
    given:
      - input: ref('int_sessions')
        rows: [{session_id: s, has_session_row: true}, {session_id: t, has_session_row: false}]
      - input: ref('int_session_participants')
        rows: [{session_id: s, participant_count: 2}, {session_id: t, participant_count: 4}]
      - input: ref('int_interactions')
        rows:
          - {unit_id: s, session_id: s, interaction_id: s1}
          - {unit_id: t, session_id: t, interaction_id: t1}
      - input: ref('int_interaction_messages')
        rows:
          - {unit_id: s, interaction_id: s1, message_count: 2}
          - {unit_id: s, interaction_id: s2, message_count: 3}
          - {unit_id: s, interaction_id: null, message_count: 5}
      - input: ref('int_turn_steps')
        rows:
          - {unit_id: s, session_id: s, turn_id: s1, step_count: 6}
          - {unit_id: s2, turn_id: s2, step_count: 7}
      - input: source('lake', 'requests')
        rows: [{unit_id: t, session_id: t, request_id: q1}, {unit_id: alone, request_id: alone}]
      - input: source('lake', 'responses')
        rows:
          - {unit_id: alone, response_id: r1, request_id: alone}
          - {unit_id: late, response_id: r2, request_id: late}
      - input: source('lake', 'generations')
        rows: [{unit_id: late, generation_id: g, response_id: r2}]
      - {input: "source('lake', 'request_tags')", rows: []}
      - {input: "source('lake', 'content_qualities')", rows: []}
      - {input: "source('lake', 'content_categories')", rows: []}
      - {input: "source('lake', 'feedback')", rows: []}
      - {input: "source('lake', 'feedback_details')", rows: []}
      - {input: "source('lake', 'usage')", rows: []}
      - {input: "source('lake', 'moments')", rows: []}
      - {input: "source('lake', 'retrievals')", rows: []}
      - {input: "source('lake', 'tag_associations')", rows: []}
    expect:
      rows:
        - {unit_id: s, source_table: messages, parent_table: interactions, row_count: 3}
        - {unit_id: s2, source_table: steps, parent_table: interactions, row_count: 7}
        - {unit_id: t, source_table: interactions, parent_table: sessions, row_count: 1}
        - {unit_id: t, source_table: participants, parent_table: sessions, row_count: 4}
        - {unit_id: t, source_table: requests, parent_table: sessions, row_count: 1}
        - {unit_id: late, source_table: responses, parent_table: requests, row_count: 1}
