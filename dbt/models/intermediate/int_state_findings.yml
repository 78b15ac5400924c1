models:
  - name: int_state_findings
    description: One row per fault in an agent's variables or tools.

unit_tests:
  - name: variable_is_overwritten_only_by_a_second_value_in_one_turn
    model: int_state_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_variable_changes')
        format: csv
        rows: |
          turn_id,variable_name,change
          a,order,set
          a,order,changed
          a,counter,changed
          b,counter,changed
          b,order,cleared
          b,order,set
      - {input: ref('fct_tool_use'), rows: []}
    expect:
      format: csv
      rows: |
        turn_id,finding,detail
        a,variable_overwritten,order got 2 values in one turn
        b,variable_cleared,order lost its value

  - name: action_is_withheld_when_no_call_of_the_turn_had_it
    model: int_state_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('fct_variable_changes'), rows: []}
      - input: ref('fct_tool_use')
        format: csv
        rows: |
          turn_id,tool_name,is_built_in,is_offered,is_withheld,call_count
          a,Refund,false,false,true,0
          b,Refund,false,true,true,0
    expect:
      format: csv
      rows: |
        turn_id,finding,subject
        a,withheld_action,Refund

  - name: action_is_unused_after_six_turns_in_which_nothing_was_called
    model: int_state_findings
    overrides:
      macros: {is_touched: "true"}
    given:
      - {input: ref('fct_variable_changes'), rows: []}
      - input: ref('fct_tool_use')
        format: sql
        # Each tool is offered from its first turn to turn 7. Only turn 7 has a call.
        rows: |
          select
              's' as session_id, cast(n as varchar) as turn_id, topic, tool_name, is_built_in,
              true as is_offered, false as is_withheld, timestamp '2026-10-05' as started_at,
              case when n = 7 and tool_name = 'Used' then 1 else 0 end as call_count
          from (values
              ('Orders', 'Idle', false, 1), ('Orders', 'Newer', false, 2), ('Orders', 'Used', false, 1),
              ('Orders', 'User Input', true, 1), ('agent_router', 'go_billing', false, 1)
          ) as tools (topic, tool_name, is_built_in, first_turn)
          inner join (values (1), (2), (3), (4), (5), (6), (7)) as turns (n) on n >= first_turn
    expect:
      rows: [{finding: unused_action, detail: Idle was passed over in 6 turns}]
