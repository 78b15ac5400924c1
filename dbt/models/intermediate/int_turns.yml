models:
  - name: int_turns
    description: One row per touched `TURN` interaction, with its place and its times.
    columns:
      - name: turn_number
        description: '{{ doc("turn_number") }}'

unit_tests:
  - name: turns_are_numbered_timed_and_dated_in_the_reporting_zone
    model: int_turns
    overrides:
      vars: {time_zone: America/New_York}
    given:
      - input: ref('int_interactions')
        format: csv
        rows: |
          unit_id,interaction_id,interaction_type,started_at,ended_at
          s,welcome,TURN,2026-10-05 03:59:59.999,2026-10-05 04:00:00.001
          s,asked,TURN,2026-10-05 04:00:10,2026-10-05 04:00:12.5
          s,backwards,TURN,2026-10-05 04:00:20,2026-10-05 04:00:19
          s,undated,TURN,,
          s,end,SESSION_END,2026-10-05 04:01:00,2026-10-05 04:01:00
      - input: ref('int_interaction_messages')
        rows:
          - {unit_id: s, interaction_id: asked, user_message_count: 1, ttfr_ms: 1450}
          - {unit_id: s, interaction_id: null, user_message_count: 1}
      - {input: ref('int_turn_waits'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,turn_number,turn_date,duration_ms,ttfr_ms,has_user_message
        welcome,1,2026-10-04,2,,
        asked,2,2026-10-05,2500,1450,true
        backwards,3,2026-10-05,,,
        undated,4,,,,

  - name: waits_add_up_to_ttfr
    model: int_turns
    given:
      - input: ref('int_interactions')
        rows:
          - {unit_id: s, interaction_id: busy, interaction_type: TURN}
          - {unit_id: s, interaction_id: welcome, interaction_type: TURN}
          - {unit_id: s, interaction_id: bare, interaction_type: TURN}
      - input: ref('int_interaction_messages')
        rows:
          - {unit_id: s, interaction_id: busy, ttfr_ms: 1000}
          - {unit_id: s, interaction_id: bare, ttfr_ms: 700}
      - input: ref('int_turn_waits')
        rows: [{turn_id: busy, llm_ms: 500, action_ms: 300, routing_ms: 50}]
    expect:
      rows:
        - {turn_id: busy, wait_llm_ms: 500, wait_other_ms: 150}
        - {turn_id: welcome, wait_llm_ms: null, wait_other_ms: null}
        - {turn_id: bare, wait_llm_ms: 0, wait_other_ms: 700}
