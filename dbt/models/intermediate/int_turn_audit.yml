models:
  - name: int_turn_audit
    description: One row per turn with a detector's result or feedback.
    columns:
      - name: feedback
        description: The latest rating that is good or bad.

unit_tests:
  - name: detections_and_latest_feedback_reach_their_turn_once_by_any_route
    model: int_turn_audit
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        rows: [{unit_id: s, turn_id: one, generation_id: g1}]
      - input: ref('fct_llm_calls')
        rows:
          - {unit_id: s, turn_id: one, request_id: q1}
          - {unit_id: s, turn_id: two, request_id: q2, group_id: second}
          - {unit_id: s, turn_id: two, request_id: q3, group_id: second}
      - input: source('lake', 'responses')
        rows:
          - {unit_id: s, response_id: r1, request_id: q1}
          - {unit_id: s, response_id: r2, request_id: q1}
      - input: source('lake', 'generations')
        rows:
          - {unit_id: s, generation_id: g1, response_id: r1}
          - {unit_id: s, generation_id: g2, response_id: r2}
      - input: ref('int_detections')
        format: csv
        rows: |
          unit_id,subject_id,toxicity_score_count,toxicity,has_pii
          s,g1,1,0.3,false
          s,g2,1,0.5,false
          s,q2,0,,true
      - input: source('lake', 'feedback')
        format: csv
        rows: |
          unit_id,feedback_id,generation_id,group_id,rating,action,logged_at
          s,first,g1,,GOOD,,2026-10-05 09:00:00
          s,changed,g2,,BAD,,2026-10-05 09:00:05
          s,edit,g1,,,generation-edit,2026-10-05 09:00:09
          s,grouped,,second,,thumbs-up,2026-10-05 09:01:00
    expect:
      format: csv
      rows: |
        turn_id,toxicity,toxicity_score_count,has_pii,feedback
        one,0.4,2,false,bad
        two,,0,true,good
