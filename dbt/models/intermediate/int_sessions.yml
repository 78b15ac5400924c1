models:
  - name: int_sessions
    description: >-
      One row per touched session id seen in any table, with what every fact says about its session.
    columns:
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: needs_no_steps
        description: Whether no turn has a user message, on a day whose steps have arrived.
      - name: has_session_row
        description: False while only the session's children have arrived.

unit_tests:
  - name: builder_preview_and_draft_sessions_are_test_traffic
    model: int_sessions
    given:
      - {input: "source('run', 'covered_days')", rows: []}
      - input: ref('stg_sessions')
        rows:
          - {session_id: builder, channel: Builder}
          - {session_id: preview, channel: "Builder: Voice Preview"}
          - {session_id: testing, channel: Unknown (Internal)}
          - {session_id: draft_agent, channel: API}
          - {session_id: draft_topic, channel: API}
          - {session_id: live, channel: SCRT2 - EmbeddedMessaging}
          - {session_id: no_channel}
      - input: ref('int_session_participants')
        rows: [{session_id: draft_agent, is_draft: true}]
      - input: ref('int_interactions')
        rows: [{session_id: draft_topic, is_draft: true}]
      - input: ref('int_interaction_messages')
        rows: []
      - {input: "source('lake', 'requests')", rows: []}
      - {input: "source('lake', 'usage')", rows: []}
      - {input: "source('lake', 'moments')", rows: []}
      - {input: "source('lake', 'tag_associations')", rows: []}
    expect:
      rows:
        - {session_id: builder, is_test: true}
        - {session_id: preview, is_test: true}
        - {session_id: testing, is_test: true}
        - {session_id: draft_agent, is_test: true}
        - {session_id: draft_topic, is_test: true}
        - {session_id: live, is_test: false}
        - {session_id: no_channel, is_test: false}

  - name: session_without_its_row_starts_with_its_earliest_child
    model: int_sessions
    given:
      - {input: "source('run', 'covered_days')", rows: []}
      - input: ref('stg_sessions')
        rows: [{session_id: whole, started_at: "2026-10-05 09:00:05"}]
      - input: ref('int_session_participants')
        rows: [{session_id: undated, is_draft: false}]
      - input: ref('int_interactions')
        rows:
          - {session_id: whole, started_at: "2026-10-05 09:00:00"}
          - {session_id: early, started_at: "2026-10-05 10:00:02"}
          - {session_id: null, started_at: "2026-10-05 11:00:00"}
      - input: ref('int_interaction_messages')
        rows: [{session_id: early, first_sent_at: "2026-10-05 10:00:01"}]
      - {input: "source('lake', 'requests')", rows: []}
      - {input: "source('lake', 'usage')", rows: []}
      - {input: "source('lake', 'moments')", rows: []}
      - {input: "source('lake', 'tag_associations')", rows: []}
    expect:
      rows:
        - {session_id: whole, started_at: "2026-10-05 09:00:05", has_session_row: true}
        - {session_id: early, started_at: "2026-10-05 10:00:01", has_session_row: false}
        - {session_id: undated, started_at: null, has_session_row: false}

  - name: session_known_only_from_traces_is_test_traffic
    model: int_sessions
    given:
      - {input: "source('run', 'covered_days')", rows: []}
      - input: ref('stg_sessions')
        rows: [{session_id: traced, is_trace: true}, {session_id: both, is_trace: true}]
      - {input: ref('int_session_participants'), rows: []}
      - input: ref('int_interactions')
        rows: [{session_id: both, is_trace: true, is_draft: false}]
      - input: ref('int_interaction_messages')
        rows: [{session_id: both, is_trace: false}]
      - {input: "source('lake', 'requests')", rows: [{session_id: traced}]}
      - {input: "source('lake', 'usage')", rows: [{session_id: metered}]}
      - {input: "source('lake', 'moments')", rows: []}
      - {input: "source('lake', 'tag_associations')", rows: []}
    expect:
      rows:
        - {session_id: traced, source: trace, is_test: true}
        - {session_id: both, source: stdm, is_test: false}
        - {session_id: metered, source: stdm, is_test: false}

  - name: optional_table_alone_makes_a_session
    model: int_sessions
    given:
      - {input: "source('run', 'covered_days')", rows: []}
      - input: ref('stg_sessions')
        rows: [{session_id: call, channel: PSTN}]
      - {input: ref('int_session_participants'), rows: []}
      - {input: ref('int_interactions'), rows: []}
      - {input: ref('int_interaction_messages'), rows: []}
      - {input: "source('lake', 'moments')", rows: []}
      - input: source('lake', 'requests')
        rows: [{session_id: audited, logged_at: "2026-10-05 09:00:00"}, {session_id: null}]
      - input: source('lake', 'usage')
        rows: [{session_id: call}]
      - input: source('lake', 'tag_associations')
        rows: [{session_id: scored}]
    expect:
      format: csv
      rows: |
        session_id,started_at,is_voice,has_requests,has_usage
        call,,true,false,true
        audited,2026-10-05 09:00:00,false,true,false
        scored,,false,false,false

  - name: engagement_is_unknown_until_a_sessions_messages_arrive
    description: Both tables have arrived for the 5th, and neither for the 6th.
    model: int_sessions
    given:
      - input: source('run', 'covered_days')
        rows:
          - {source_table: messages, covered_day: 2026-10-05}
          - {source_table: steps, covered_day: 2026-10-05}
      - input: ref('stg_sessions')
        rows:
          - {session_id: asked, started_at: "2026-10-05 09:00:00"}
          - {session_id: keyless, started_at: "2026-10-05 09:00:00"}
          - {session_id: welcomed, started_at: "2026-10-05 09:00:00"}
          - {session_id: left_out, started_at: "2026-10-05 09:00:00"}
          - {session_id: empty, started_at: "2026-10-05 09:00:00"}
          - {session_id: empty_next_day, started_at: "2026-10-06 09:00:00"}
      - input: ref('int_interactions')
        rows: [{session_id: left_out, interaction_type: TURN}]
      - input: ref('int_interaction_messages')
        rows:
          - {session_id: asked, interaction_id: t, user_message_count: 1}
          - {session_id: keyless, interaction_id: null, user_message_count: 1}
          - {session_id: welcomed, interaction_id: u, user_message_count: 0}
      - {input: ref('int_session_participants'), rows: []}
      - {input: "source('lake', 'requests')", rows: []}
      - {input: "source('lake', 'usage')", rows: []}
      - {input: "source('lake', 'moments')", rows: []}
      - {input: "source('lake', 'tag_associations')", rows: []}
    expect:
      format: csv
      rows: |
        session_id,is_engaged,needs_no_steps
        asked,true,false
        keyless,true,true
        welcomed,false,true
        left_out,,false
        empty,false,true
        empty_next_day,,false
