models:
  - name: int_session_ends
    description: >-
      One row per touched session, saying whether and why it has ended. The only model that reads
      the clock.
    columns:
      - name: is_ended
        description: Whether it has an end event, or has reached `times_out_at`.

unit_tests:
  - name: session_ends_with_an_event_or_after_24_idle_hours
    model: int_session_ends
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('run', 'clock')
        rows: [{as_of: "2026-10-06 09:00:00"}]
      - input: ref('int_sessions')
        rows:
          - {session_id: closed, end_type: other}
          - {session_id: typed, end_type: resolved}
          - {session_id: step_is_late}
          - {session_id: idle, started_at: "2026-10-05 08:00:00"}
          - {session_id: open, started_at: "2026-10-05 08:00:00"}
          - {session_id: empty, started_at: "2026-10-05 08:00:00"}
          - {session_id: undated}
      - input: ref('int_interactions')
        rows:
          - {session_id: step_is_late, interaction_type: SESSION_END}
          - {session_id: idle, interaction_type: TURN, ended_at: "2026-10-05 09:00:00"}
          - {session_id: open, interaction_type: TURN, ended_at: "2026-10-05 09:00:01"}
      - input: ref('fct_steps')
        rows: [{session_id: closed, step_type: SESSION_END, step_name: CLOSED_ACTION}]
    expect:
      format: csv
      rows: |
        session_id,is_ended,end_reason,times_out_at
        closed,true,CLOSED_ACTION,
        typed,true,resolved,
        step_is_late,true,,
        idle,true,,2026-10-06 09:00:00
        open,false,,2026-10-06 09:00:01
        empty,true,,2026-10-06 08:00:00
        undated,false,,
