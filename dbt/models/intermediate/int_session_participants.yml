models:
  - name: int_session_participants
    description: One row per touched session that has participants.
    columns:
      - name: agent_name
        description: The agent of the first AGENT row, else of the first row that names one.
      - name: user_id
        description: The id on the first USER row that has one.

unit_tests:
  - name: agent_comes_from_the_agent_row_else_from_any
    model: int_session_participants
    given:
      - input: ref('stg_participants')
        format: csv
        rows: |
          session_id,participant_id,participant_role,actor_id,agent_name,agent_version
          both,p1,USER,ann,Greeter,v1
          both,p2,USER,ann,Greeter,v1
          both,p3,AGENT,planner,Service,v2
          user_only,p4,USER,bob,Sales,v3
    expect:
      rows:
        - {session_id: both, agent_name: Service, agent_version: v2, user_id: ann}
        - {session_id: user_only, agent_name: Sales, agent_version: v3, user_id: bob}
