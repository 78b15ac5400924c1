models:
  - name: stg_participants
    description: One row per participant row of the touched units.
    columns:
      - name: participant_role
        description: USER or AGENT.
      - name: actor_id
        description: The id of the user or of the agent's planner, in its 18-character form.
      - name: is_draft
        description: Whether the row names version v0 or a preview planner.

unit_tests:
  - name: version_zero_or_a_preview_planner_is_a_draft
    model: stg_participants
    given:
      - input: source('lake', 'participants')
        rows:
          - {participant_id: a, agent_version: v0}
          - {participant_id: b, actor_id: PlannerPreview-5f0c}
          - {participant_id: c, agent_version: v10}
    expect:
      rows:
        - {participant_id: a, is_draft: true}
        - {participant_id: b, is_draft: true}
        - {participant_id: c, is_draft: false}

  - name: both_forms_of_an_id_become_the_long_one
    model: stg_participants
    given:
      - input: source('lake', 'participants')
        rows:
          - {participant_id: a, actor_id: 001A0000006Vm9r}
          - {participant_id: b, actor_id: 001A0000006Vm9rIAC}
          - {participant_id: c, actor_id: guest-of-the-day}
    expect:
      rows:
        - {participant_id: a, actor_id: 001A0000006Vm9rIAC}
        - {participant_id: b, actor_id: 001A0000006Vm9rIAC}
        - {participant_id: c, actor_id: guest-of-the-day}
