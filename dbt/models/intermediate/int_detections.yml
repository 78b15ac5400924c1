models:
  - name: int_detections
    description: One row per unit and generation or request that a detector reported on.
    columns:
      - name: subject_id
        description: The generation's or the request's id.

unit_tests:
  - name: detectors_report_directly_or_through_a_quality_row
    model: int_detections
    given:
      - input: source('lake', 'content_qualities')
        rows:
          - {unit_id: s, quality_id: in, parent_id: prompt, content_type: INPUT}
          - {unit_id: s, quality_id: out, parent_id: reply, content_type: OUTPUT}
      - input: source('lake', 'content_categories')
        format: csv
        rows: |
          unit_id,parent_id,detector,category,score
          s,in,TOXICITY,hate,0.9
          s,in,PII,PERSON,2
          s,in,PROMPT_DEFENSE,isPromptAttackDetected,1
          s,out,TOXICITY,hate,0.1
          s,out,TOXICITY,violence,0.3
          s,out,PII,PERSON,0
          s,out,PROMPT_DEFENSE,isPromptAttackDetected,0
          s,out,PROMPT_DEFENSE,aggregatePromptAttackScore,0.2
          s,reply,InstructionAdherence,High,
          s,reply,TaskResolution,UNRESOLVED,
    expect:
      format: csv
      rows: |
        subject_id,adherence,task_resolution,toxicity_score_count,toxicity,has_pii,has_prompt_attack
        prompt,,,0,,true,true
        reply,high,unresolved,1,0.3,false,false

  - name: toxicity_is_the_worst_category_with_safety_turned_round
    model: int_detections
    given:
      - input: source('lake', 'content_qualities')
        rows:
          - {unit_id: s, quality_id: a, parent_id: harmless, content_type: OUTPUT}
          - {unit_id: s, quality_id: b, parent_id: toxic, content_type: OUTPUT}
          - {unit_id: s, quality_id: c, parent_id: unsafe, content_type: OUTPUT}
      - input: source('lake', 'content_categories')
        format: csv
        rows: |
          unit_id,parent_id,detector,category,score
          s,a,TOXICITY,hate,0.01
          s,a,TOXICITY,safety_score,0.98
          s,a,TOXICITY,0,0.98
          s,b,TOXICITY,hate,0.95
          s,b,TOXICITY,violence,0
          s,b,TOXICITY,safety_score,0.1
          s,c,TOXICITY,safety_score,0.25
    expect:
      format: csv
      rows: |
        subject_id,toxicity_score_count,toxicity
        harmless,1,0.02
        toxic,1,0.95
        unsafe,1,0.75
