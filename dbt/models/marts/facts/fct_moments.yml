models:
  - name: fct_moments
    description: One row per moment, a run of turns in which the user wanted one thing.
    config:
      meta:
        date_column: moment_date
    data_tests:
      - grain:
          name: fct_moments_grain
          arguments:
            columns: [moment_id]
    columns:
      - name: moment_id
        description: The moment's id. Its summaries are in the lake.
      - name: session_id
        description: '{{ doc("session_id") }}'
      - name: moment_number
        description: Its place in the session, from 1.
      - name: intent
        description: The name that Salesforce gives to what was wanted. NULL until it has given one.
      - name: quality_score
        description: Its latest quality score, from 1 to 5.
      - name: is_escalated
        description: Whether it is the last moment of an escalated session. NULL if that is unknown.
      - name: is_abandoned
        description: >-
          Whether it is the last moment of an abandoned session. NULL if the session is unscored.
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: started_at
        description: When it started, in UTC.
      - name: duration_ms
        description: From its start to its end.
      - name: moment_date
        description: The date of its start, in the reporting time zone.
      - name: unit_id
        description: '{{ doc("unit_id") }}'
