models:
  - name: int_step_findings
    description: One row per fault that the steps of one name show within a turn.

unit_tests:
  - name: topic_loop_is_a_third_entry_and_repeated_action_a_second_equal_call
    model: int_step_findings
    given:
      - input: ref('stg_steps')
        format: csv
        rows: |
          interaction_id,step_type,step_name,input_hash,is_trace
          a,TOPIC_STEP,Orders,,false
          a,TOPIC_STEP,Orders,,false
          a,TOPIC_STEP,Orders,,false
          b,TOPIC_STEP,Orders,,false
          b,TOPIC_STEP,Orders,,false
          c,ACTION_STEP,Find,h1,false
          c,ACTION_STEP,Find,h1,false
          c,ACTION_STEP,Find,h2,false
          d,ACTION_STEP,Find,h1,false
          d,ACTION_STEP,Find,h1,true
          d,ACTION_STEP,Track,h1,false
          e,ACTION_STEP,Find,,false
          e,ACTION_STEP,Find,,false
    expect:
      format: csv
      rows: |
        turn_id,finding,detail
        a,topic_loop,Orders was entered 3 times in one turn
        c,repeated_action,Find ran 2 times with one input

  - name: missing_input_is_told_by_its_error_and_hidden_failure_by_having_none
    model: int_step_findings
    given:
      - input: ref('stg_steps')
        format: csv
        rows: |
          interaction_id,step_type,step_name,error_source,lacks_input,has_failure_flag
          a,ACTION_STEP,Find,message,true,false
          b,ACTION_STEP,Find,payload,true,true
          c,ACTION_STEP,Find,message,false,false
          d,ACTION_STEP,,,,true
    expect:
      format: csv
      rows: |
        turn_id,finding,detail
        a,missing_input,Find failed for want of an input
        b,missing_input,Find failed for want of an input
        d,hidden_failure,"(unnamed) succeeded, but its output says it failed"

  - name: retried_draft_is_ungrounded_and_only_a_models_input_is_a_prompt
    model: int_step_findings
    given:
      - input: ref('stg_steps')
        format: csv
        rows: |
          interaction_id,step_type,step_name,groundedness,input_bytes
          a,LLM_STEP,Check,ungrounded,
          a,LLM_STEP,Check,grounded,
          b,LLM_STEP,Check,small_talk,60000
          c,LLM_STEP,Plan,,60001
          d,ACTION_STEP,Upload,,90000
    expect:
      format: csv
      rows: |
        turn_id,finding,detail
        a,ungrounded_reply,Drafts judged ungrounded: 1
        c,oversized_prompt,Plan sent a prompt of 60001 bytes
