name: stdm
profile: stdm

flags:
  send_anonymous_usage_stats: false

# stdm.toml sets these for a home.
vars:
  time_zone: UTC
  escalation_actions: []
  escalation_topics: []
  session_variables: []
  credits_per_action: 20
  credits_per_voice_action: 30
  usd_per_credit: 0.005

models:
  stdm:
    # Staging and intermediate models hold one run's sessions and are thrown away with it.
    staging:
      +database: work
      +materialized: view
    intermediate:
      +database: work
      +materialized: table
    marts:
      +persist_docs:
        relation: true
        columns: true
      facts:
        +materialized: replace_touched
        +meta:
          touched_by: unit
      aggregates:
        +materialized: replace_touched
        +meta:
          touched_by: date
          date_column: metric_date
      # Dimensions are a few rows read from the aggregates, so they are built whole.
      dimensions:
        +materialized: table
    # A home's own models read whole marts, so they are built whole.
    home:
      +materialized: table

seeds:
  +full_refresh: true
