models:
  - name: fct_scores
    description: One row per scorer and session, moment or turn, with the latest score that it gave.
    config:
      meta:
        date_column: session_date
    data_tests:
      - grain:
          name: fct_scores_grain
          arguments:
            columns: [score_id]
    columns:
      - name: score_id
        description: The id of its tag association, which has the reason in the lake.
      - name: session_id
        description: '{{ doc("session_id") }}'
      - name: moment_id
        description: The moment that was scored, if one was.
      - name: turn_id
        description: The turn that a custom scorer scored, if it scored one.
      - name: scorer
        description: >-
          One of `intent`, `quality`, `deflection` and `abandonment`, or a custom scorer's
          identifier.
      - name: is_custom
        description: Whether the scorer is the org's own.
      - name: score
        description: The value, if it is a number below 1,000.
      - name: label
        description: >-
          The value, if it is `true`, `false`, `unsure`, an intent's name or one of a scorer's
          predefined values. NULL for free text.
      - name: is_passed
        description: Whether it met the scorer's pass mark, if there is one.
      - name: scored_at
        description: When it was given, in UTC.
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: started_at
        description: When the session started, in UTC.
      - name: session_date
        description: The date of that, in the reporting time zone.
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: latest_score_stands_and_free_words_are_left_out
    model: fct_scores
    given:
      - input: ref('int_sessions')
        rows: [{session_id: s}]
      - input: source('lake', 'tag_definitions')
        format: csv
        rows: |
          definition_id,source_reference,developer_name,tag_identifier,source_type
          d,std_Deflection_Score,,,
          a,,std_Abandonment_Score_Service_V1,,
          i,,AIE_Request_Category_Service,,Generated
          v1,,Audio_Quality_Score_V1,Audio,Predefined
          v2,,Audio_Quality_Score_V2,Audio,Predefined
          open,,Next_Step,,OpenEnded
      - input: source('lake', 'tags')
        format: csv
        rows: |
          tag_id,definition_id,value
          d3,d,3
          d4,d,4
          yes,a,TRUE
          track,i,Track an Order
          order,i,Track ORD-204 117
          mail,i,Write to ana@example.org
          poor,v1,Poor
          clear,v2,Clear
          call,open,Call Ana
          phone,open,2015550123
      - input: source('lake', 'tag_associations')
        format: csv
        rows: |
          association_id,session_id,moment_id,interaction_id,tag_id,created_at
          0,s,m1,,d4,2026-10-05
          1,s,m2,,d3,2026-10-06
          2,s,,,yes,2026-10-06
          3,s,m1,,track,2026-10-05
          4,s,m2,,order,2026-10-05
          5,s,m3,,mail,2026-10-05
          6,s,,,poor,2026-10-05
          7,s,,,clear,2026-10-06
          8,s,,t1,call,2026-10-05
          9,s,,t2,phone,2026-10-05
    expect:
      format: csv
      rows: |
        score_id,scorer,is_custom,score,label
        1,deflection,false,3,
        2,abandonment,false,,true
        3,intent,false,,Track an Order
        4,intent,false,,
        5,intent,false,,
        7,Audio,true,,Clear
        8,Next_Step,true,,
        9,Next_Step,true,,
