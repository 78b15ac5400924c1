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
        subject_id,adherence,task_resolution,toxicity_score_count,toxicity_sum,has_pii,has_prompt_attack
        prompt,,,0,,true,true
        reply,high,unresolved,2,0.4,false,false
