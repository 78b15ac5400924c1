models:
  - name: int_session_scores
    description: One row per touched session that has a standard score.
    columns:
      - name: scored_as
        description: What the scores say, before escalation and engagement are considered.

unit_tests:
  - name: latest_scores_decide_and_quality_is_the_mean_of_moments
    model: int_session_scores
    given:
      - input: source('lake', 'tag_definitions')
        rows:
          - {definition_id: d, source_reference: std_Deflection_Score}
          - {definition_id: a, developer_name: std_Abandonment_Score_Service_V1}
          - {definition_id: q, developer_name: Quality_Score}
          - {definition_id: own, developer_name: Audio_Quality_Score}
      - input: source('lake', 'tags')
        format: csv
        rows: |
          tag_id,definition_id,value
          d3,d,3
          d4,d,4
          yes,a,TRUE
          unsure,a,Unsure
          q2,q,2
          q5,q,5
          own1,own,1
      - input: source('lake', 'tag_associations')
        format: csv
        rows: |
          session_id,moment_id,tag_id,created_at
          raised,,d3,2026-10-05
          raised,,d4,2026-10-06
          raised,,yes,2026-10-06
          lowered,,d4,2026-10-05
          lowered,,d3,2026-10-06
          lowered,,yes,2026-10-06
          unclear,,unsure,2026-10-05
          low,,d3,2026-10-05
          rated,m1,q5,2026-10-05
          rated,m1,q2,2026-10-06
          rated,m2,q5,2026-10-05
          rated,m3,own1,2026-10-05
    expect:
      format: csv
      rows: |
        session_id,deflection_score,scored_as,quality_score,quality_score_count
        raised,4,deflected,,0
        lowered,3,abandoned,,0
        unclear,,ambiguous,,0
        low,3,undecided,,0
        rated,,,3.5,2
