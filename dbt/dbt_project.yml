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
  credits_per_voice_minute: 0
  usd_per_conversation: 0
  usd_per_credit: 0.005

models:
  stdm:
    # Staging and intermediate models hold one run's sessions and are thrown away with it.
    staging:
      +database: &work "{{ 'work' if target.type == 'duckdb' else target.database }}"
      +schema: work
      # Not every release of Trino can keep a view in a JDBC catalog.
      +materialized: "{{ 'view' if target.type == 'duckdb' else 'ephemeral' }}"
    intermediate:
      +database: *work
      +schema: work
      +materialized: table
    marts:
      +persist_docs: &comments
        relation: true
        # Trino would make a commit for each column, so there they are described afterwards.
        columns: "{{ (target.type == 'duckdb') | as_bool }}"
      facts:
        # The sandbox's sources hold every session, so there an edited model can be built anew.
        +materialized: &touched "{{ 'table' if target.name == 'sandbox' else 'replace_touched' }}"
        +meta:
          touched_by: unit
      aggregates:
        +materialized: *touched
        +meta:
          touched_by: date
          date_column: metric_date
      # Dimensions are a few rows read from the aggregates, so they are built whole.
      dimensions:
        +materialized: table
    # A home's own models read whole marts, so they are built whole.
    home:
      +materialized: table
      +persist_docs: *comments

seeds:
  +full_refresh: true
  +persist_docs: *comments
