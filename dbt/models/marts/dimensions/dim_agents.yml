models:
  - name: dim_agents
    description: One row per agent.
    data_tests:
      - grain:
          name: dim_agents_grain
          arguments:
            columns: [agent_name]
    columns:
      - name: agent_name
        description: The agent's API name.
      - name: first_seen_date
        description: '{{ doc("first_seen_date") }}'
      - name: last_seen_date
        description: '{{ doc("last_seen_date") }}'
      - name: session_count
        description: Dated sessions, test traffic included.
      - name: test_session_count
        description: Those of them that are test traffic.
      - name: turn_count
        description: Dated turns, test traffic included.
