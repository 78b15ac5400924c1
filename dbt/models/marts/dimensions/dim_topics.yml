models:
  - name: dim_topics
    description: One row per agent and topic.
    data_tests:
      - grain:
          name: dim_topics_grain
          arguments:
            columns: [topic]
            nullable: [agent_name]
    columns:
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: topic
        description: The topic, without its planner suffix.
      - name: first_seen_date
        description: '{{ doc("first_seen_date") }}'
      - name: last_seen_date
        description: '{{ doc("last_seen_date") }}'
      - name: turn_count
        description: Dated turns, test traffic included.
