models:
  - name: int_turn_findings
    description: One row per fault in how a conversation went.

unit_tests:
  - name: turn_is_unanswered_only_once_its_reply_cannot_merely_be_late
    model: int_turn_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('fct_retrievals'), rows: []}
      - input: ref('fct_sessions')
        format: csv
        rows: |
          session_id,is_ended,turn_count
          open,false,2
          over,true,3
      - input: ref('fct_turns')
        format: csv
        rows: |
          session_id,unit_id,turn_id,turn_number,step_count,is_interrupted
          open,open,moved_on,1,4,false
          open,open,latest,2,4,false
          over,over,no_steps_yet,1,0,false
          over,over,cut_off,2,4,true
          over,over,last,3,4,false
      - input: ref('int_interaction_messages')
        format: csv
        rows: |
          unit_id,interaction_id,message_count,user_message_count
          open,moved_on,1,1
          open,latest,1,1
          over,no_steps_yet,1,1
          over,cut_off,1,1
          over,last,2,2
      - {input: ref('fct_topic_transitions'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,finding,detail
        moved_on,unanswered_turn,Turn 1 got no reply
        last,unanswered_turn,Turn 3 got no reply

  - name: router_may_welcome_but_not_answer_and_uncertain_adherence_is_not_low
    model: int_turn_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('fct_retrievals'), rows: []}
      - {input: ref('fct_sessions'), rows: []}
      - input: ref('fct_turns')
        format: csv
        rows: |
          unit_id,turn_id,topic,is_user_turn,adherence
          s,welcome,topic_selector,false,
          s,answered,Topic Selector,true,high
          s,silent,agent_router,true,
          s,unsure,Orders,true,uncertain
          s,strayed,Orders,true,low
      - input: ref('int_interaction_messages')
        format: csv
        rows: |
          unit_id,interaction_id,message_count,user_message_count
          s,answered,2,1
          s,silent,1,1
      - {input: ref('fct_topic_transitions'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,finding,subject
        answered,router_answered,Topic Selector
        strayed,low_adherence,Orders

  - name: fifteen_turns_are_many_and_four_moves_between_two_topics_are_bouncing
    model: int_turn_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('fct_retrievals'), rows: []}
      - input: ref('fct_sessions')
        format: csv
        rows: |
          session_id,user_turn_count
          long,15
          shorter,14
      - {input: ref('fct_turns'), rows: []}
      - {input: ref('int_interaction_messages'), rows: []}
      - input: ref('fct_topic_transitions')
        format: csv
        rows: |
          session_id,from_topic,to_topic
          torn,B,A
          torn,A,B
          torn,B,A
          torn,A,B
          tour,A,B
          tour,B,A
          tour,A,B
          tour,B,C
    expect:
      format: csv
      rows: |
        session_id,finding,detail
        long,many_turns,The user took 15 turns
        torn,topic_bouncing,4 moves between A and B
