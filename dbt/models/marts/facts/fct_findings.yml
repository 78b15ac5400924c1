models:
  - name: fct_findings
    description: One row per fault found in a session.
    config:
      meta:
        date_column: finding_date
        by_date_where: finding = 'slow_step'
    data_tests:
      - grain:
          name: fct_findings_grain
          arguments:
            columns: [session_id, finding, detail]
            nullable: [turn_id, subject, finding_date]
    columns:
      - name: session_id
        description: The session's id.
      - name: turn_id
        description: The turn that shows the fault. NULL when it takes several turns.
      - name: finding
        description: The rule that found it, one of those in docs/findings.md.
      - name: subject
        description: The action, step, variable or topic at fault, where the rule names one.
      - name: detail
        description: The evidence, in names and counts. It holds no text of the conversation.
      - name: found_at
        description: When the first step or turn of the evidence began.
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: topic
        description: The turn's topic.
      - name: finding_date
        description: The date of `found_at` in the reporting time zone.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: slow_step_takes_five_seconds_and_ten_times_its_days_median_of_twenty
    model: fct_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('int_sessions'), rows: []}
      - {input: ref('int_interactions'), rows: []}
      - {input: ref('int_step_findings'), rows: []}
      - {input: ref('int_turn_findings'), rows: []}
      - {input: ref('int_state_findings'), rows: []}
      - input: ref('fct_steps')
        format: sql
        # Each action runs once for `longest_ms`, and otherwise for `usual_ms`.
        rows: |
          select
              's' as session_id, 't' as turn_id, 'Orders' as topic, 'ACTION_STEP' as step_type,
              'A' as agent_name, 'v1' as agent_version, 'API' as channel, false as is_test,
              step_name, step_date, cast(step_date as timestamp) as started_at,
              case when n = 1 then longest_ms else usual_ms end as duration_ms
          from (values
              ('Slow', date '2026-10-05', 20, 600, 6000),
              ('Slow', date '2026-10-06', 20, 601, 6000),
              ('Rare', date '2026-10-05', 19, 600, 60000),
              ('Quick', date '2026-10-05', 20, 10, 4999)
          ) as actions (step_name, step_date, run_count, usual_ms, longest_ms)
          inner join generate_series(1, 20) as runs (n) on n <= run_count
    expect:
      rows:
        - finding: slow_step
          finding_date: 2026-10-05
          detail: Slow took 6000 ms against a median of 600

  - name: finding_takes_its_sessions_agent_and_its_turns_topic
    model: fct_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('int_sessions')
        format: csv
        rows: |
          session_id,agent_name
          s,Helper
      - input: ref('int_interactions')
        format: csv
        rows: |
          interaction_id,interaction_type,topic
          t,TURN,Orders
      - input: ref('int_step_findings')
        format: csv
        rows: |
          session_id,turn_id,finding
          s,t,topic_loop
          ,parent_not_here,topic_loop
      - input: ref('int_turn_findings')
        format: csv
        rows: |
          session_id,turn_id,finding
          s,,many_turns
      - {input: ref('int_state_findings'), rows: []}
      - {input: ref('fct_steps'), rows: []}
    expect:
      format: csv
      rows: |
        finding,agent_name,topic
        topic_loop,Helper,Orders
        many_turns,Helper,
