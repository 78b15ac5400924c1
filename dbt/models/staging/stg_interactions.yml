models:
  - name: stg_interactions
    description: One row per interaction of the touched units.
    columns:
      - name: interaction_type
        description: TURN or SESSION_END.
      - name: versioned_topic
        description: The topic with its planner suffix.
