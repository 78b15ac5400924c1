models:
  - name: int_session_scores
    description: One row per touched session that has a standard score.
    columns:
      - name: scored_as
        description: What the scores say, before escalation and engagement are considered.

unit_tests:
  - name: deflection_outranks_abandonment_and_moments_give_quality_and_intent
    model: int_session_scores
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: source('lake', 'moments')
        rows: [{moment_id: m1, started_at: 2026-10-06}, {moment_id: m2, started_at: 2026-10-05}]
      - input: ref('fct_scores')
        format: csv
        rows: |
          session_id,moment_id,scorer,is_custom,score,label
          helped,,deflection,false,4,
          helped,,abandonment,false,,true
          left,,deflection,false,3,
          left,,abandonment,false,,true
          unclear,,abandonment,false,,unsure
          low,,deflection,false,3,
          rated,m1,quality,false,2,
          rated,m2,quality,false,5,
          rated,m3,quality,true,1,
          rated,m1,intent,false,,Later
          rated,m2,intent,false,,Sooner
    expect:
      format: csv
      rows: |
        session_id,deflection_score,scored_as,quality_score,quality_score_count,intent
        helped,4,deflected,,0,
        left,3,abandoned,,0,
        unclear,,ambiguous,,0,
        low,3,undecided,,0,
        rated,,,3.5,2,Sooner
