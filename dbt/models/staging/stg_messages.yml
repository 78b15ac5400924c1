models:
  - name: stg_messages
    description: One row per message of the touched units.
    columns:
      - name: message_type
        description: INPUT, OUTPUT or NULL.
      - name: started_at
        description: The earlier of the message's start and sent times.
      - name: ended_at
        description: The later of the message's end and sent times.

unit_tests:
  - name: message_spans_its_earliest_to_its_latest_time
    model: stg_messages
    given:
      - input: source('lake', 'messages')
        format: csv
        rows: |
          message_id,sent_at,started_at,ended_at
          text,2026-10-05 09:00:05,,
          spoken,2026-10-05 09:00:05,2026-10-05 09:00:02,2026-10-05 09:00:07
          sent_late,2026-10-05 09:00:09,2026-10-05 09:00:02,2026-10-05 09:00:07
          epoch,2026-10-05 09:00:05,1970-01-01 00:00:00,1970-01-01 00:00:00
    expect:
      format: csv
      rows: |
        message_id,started_at,ended_at
        text,2026-10-05 09:00:05,2026-10-05 09:00:05
        spoken,2026-10-05 09:00:02,2026-10-05 09:00:07
        sent_late,2026-10-05 09:00:02,2026-10-05 09:00:09
        epoch,2026-10-05 09:00:05,2026-10-05 09:00:05
