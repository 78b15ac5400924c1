models:
  - name: int_interaction_messages
    description: >-
      One row per unit and interaction that messages point at. Messages that point at none share one
      row for their unit.
    columns:
      - name: user_message_count
        description: Messages of type Input, or with no type and a USER as sender.
      - name: ttfr_ms
        description: From the first user message to the first agent message after it.

unit_tests:
  - name: ttfr_runs_from_the_first_question_to_the_first_reply_after_it
    model: int_interaction_messages
    given:
      - input: ref('stg_participants')
        rows: []
      - input: ref('stg_messages')
        format: csv
        rows: |
          unit_id,interaction_id,message_type,started_at,ended_at
          s,busy,OUTPUT,2026-10-05 09:00:00,2026-10-05 09:00:00
          s,busy,INPUT,2026-10-05 09:00:01,2026-10-05 09:00:03.2
          s,busy,INPUT,2026-10-05 09:00:04,2026-10-05 09:00:04
          s,busy,OUTPUT,2026-10-05 09:00:04.65,2026-10-05 09:00:06
          s,busy,OUTPUT,2026-10-05 09:00:07,2026-10-05 09:00:07
          s,welcome,OUTPUT,2026-10-05 08:59:00,2026-10-05 08:59:00
          s,unanswered,INPUT,2026-10-05 09:01:00,2026-10-05 09:01:00
          s,,INPUT,2026-10-05 09:02:00,2026-10-05 09:02:00
          s,,OUTPUT,2026-10-05 09:02:01,2026-10-05 09:02:01
    expect:
      rows:
        - {interaction_id: busy, user_message_count: 2, ttfr_ms: 1450, ttlt_ms: 3800}
        - {interaction_id: welcome, user_message_count: 0, ttfr_ms: null, ttlt_ms: null}
        - {interaction_id: unanswered, user_message_count: 1, ttfr_ms: null, ttlt_ms: null}
        - {interaction_id: null, user_message_count: 1, ttfr_ms: null, ttlt_ms: null}

  - name: role_decides_the_sender_only_where_the_type_is_empty
    model: int_interaction_messages
    given:
      - input: ref('stg_participants')
        rows:
          - {unit_id: s, participant_id: user, participant_role: USER}
          - {unit_id: s, participant_id: agent, participant_role: AGENT}
      - input: ref('stg_messages')
        format: csv
        rows: |
          unit_id,interaction_id,participant_id,message_type,started_at,ended_at
          s,untyped,user,,2026-10-05 09:00:00,2026-10-05 09:00:00
          s,untyped,agent,,2026-10-05 09:00:02,2026-10-05 09:00:02
          s,typed,user,OUTPUT,2026-10-05 09:01:00,2026-10-05 09:01:00
    expect:
      rows:
        - {interaction_id: untyped, user_message_count: 1, ttfr_ms: 2000}
        - {interaction_id: typed, user_message_count: 0, ttfr_ms: null}
