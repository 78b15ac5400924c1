models:
  - name: int_turn_waits
    description: One row per turn with an action, LLM or routing step inside its TTFR.
    columns:
      - name: llm_ms
        description: Time in an LLM step while no action ran.
      - name: routing_ms
        description: Time in a topic or classifier step while nothing of those two ran.

unit_tests:
  - name: overlapping_steps_share_the_wait_and_count_no_time_twice
    description: >-
      The wait runs from second 1 to second 11. Actions cover 4 to 7, LLM steps 3 to 4 and 9 to 11,
      and routing 1 to 3 and 7 to 8.
    model: int_turn_waits
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_interaction_messages')
        rows: [{unit_id: s, interaction_id: t, asked_at: "2026-10-05 09:00:01", ttfr_ms: 10000}]
      - input: ref('fct_steps')
        format: csv
        rows: |
          unit_id,turn_id,step_type,started_at,ended_at,duration_ms
          s,t,TOPIC_STEP,2026-10-05 09:00:00,2026-10-05 09:00:08,8000
          s,t,CLASSIFIER_STEP,2026-10-05 09:00:01,2026-10-05 09:00:02,1000
          s,t,LLM_STEP,2026-10-05 09:00:03,2026-10-05 09:00:05,2000
          s,t,ACTION_STEP,2026-10-05 09:00:04,2026-10-05 09:00:06,2000
          s,t,ACTION_STEP,2026-10-05 09:00:04,2026-10-05 09:00:07,3000
          s,t,VARIABLE_UPDATE_STEP,2026-10-05 09:00:08,2026-10-05 09:00:09,1000
          s,t,LLM_STEP,2026-10-05 09:00:09,2026-10-05 09:00:12,3000
          s,t,LLM_STEP,2026-10-05 09:00:12,2026-10-05 09:00:14,2000
    expect:
      rows: [{turn_id: t, action_ms: 3000, llm_ms: 3000, routing_ms: 3000}]
