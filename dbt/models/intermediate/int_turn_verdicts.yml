models:
  - name: int_turn_verdicts
    description: One row per turn with a rated step.
    columns:
      - name: adherence_rated_count
        description: Steps that the audit data rates, else steps whose output has a rating.

unit_tests:
  - name: last_verdict_stands_and_a_payload_does_not_repeat_the_audit
    model: int_turn_verdicts
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_steps')
        format: csv
        rows: |
          turn_id,started_at,verdict_source,adherence,groundedness
          both,2026-10-05 09:00:01,audit,high,
          both,2026-10-05 09:00:02,payload,low,
          retried,2026-10-05 09:01:01,payload,low,
          retried,2026-10-05 09:01:02,payload,,ungrounded
          retried,2026-10-05 09:01:03,payload,high,
          retried,2026-10-05 09:01:04,payload,,grounded
          unrated,2026-10-05 09:02:00,,,
    expect:
      format: csv
      rows: |
        turn_id,adherence,groundedness,adherence_rated_count,high_adherence_count
        both,high,,1,1
        retried,high,grounded,2,1
