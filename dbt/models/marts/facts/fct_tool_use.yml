models:
  - name: fct_tool_use
    description: One row per turn, topic and tool, from traces and the older planner.
    config:
      meta:
        date_column: turn_date
    data_tests:
      - grain:
          name: fct_tool_use_grain
          arguments:
            columns: [turn_id, tool_name]
            nullable: [topic]
    columns:
      - name: turn_id
        description: The turn's id.
      - name: session_id
        description: '{{ doc("session_id") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: topic
        description: The topic or router that had the tool, else the turn's topic.
      - name: tool_name
        description: The tool, as the model knew it.
      - name: is_built_in
        description: Whether it is one of the platform's guardrails, input forms or runtime tools.
      - name: is_offered
        description: Whether any model call of the turn could choose it.
      - name: is_withheld
        description: Whether a condition kept it from any model call of the turn.
      - name: call_count
        description: How often the model called it.
      - name: started_at
        description: '{{ doc("turn_started_at") }}'
      - name: turn_date
        description: '{{ doc("turn_date") }}'
      - name: unit_id
        description: '{{ doc("unit_id") }}'

unit_tests:
  - name: tools_add_up_over_a_turns_model_calls_under_the_topic_that_had_them
    model: fct_tool_use
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('stg_steps')
        format: csv
        rows: |
          interaction_id,node,tools_offered,tools_withheld,tools_called
          t,agent_router,"[go_orders, User Input]",[],[go_orders]
          t,,"[Find, Track]",[Refund],"[Find, Find]"
          t,,[Find],,[Find]
          t,,,,
      - input: ref('fct_turns')
        format: csv
        rows: |
          turn_id,topic
          t,Orders
    expect:
      format: csv
      rows: |
        topic,tool_name,is_built_in,is_offered,is_withheld,call_count
        agent_router,go_orders,false,true,false,1
        agent_router,User Input,true,true,false,0
        Orders,Find,false,true,false,3
        Orders,Track,false,true,false,0
        Orders,Refund,false,false,true,0
