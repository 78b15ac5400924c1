models:
  - name: stg_sessions
    description: One row per session row of the touched units.
    columns:
      - name: ended_at
        description: Deprecated by Salesforce, and usually NULL.
      - name: end_type
        description: Deprecated by Salesforce, and usually NULL.
