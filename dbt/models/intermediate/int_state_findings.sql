-- One row per fault in what the agent had to work with: its variables and its tools.
with

changes as ({{ touched_rows(ref('fct_variable_changes')) }}),

tools as (select * from ({{ touched_rows(ref('fct_tool_use')) }}) as touched where not is_built_in),

-- From turn to turn a variable is meant to change, so only a second write within one counts.
variables as (
    select
        session_id, turn_id, variable_name,
        min(started_at) as started_at,
        bool_or(change = 'cleared') as is_cleared,
        count(*) filter (where change <> 'cleared') as write_count,
        bool_or(change = 'changed') as is_changed
    from changes
    where turn_id is not null
    group by session_id, turn_id, variable_name
    having count(*) > 1 or bool_or(change = 'cleared')
),

-- The router's tools are ways to topics, and most are rightly never taken.
actions as (
    select * from tools where not {{ is_router('topic') }}
),

busy_turns as (select distinct turn_id from actions where call_count > 0),

-- An action is not passed over in a turn that needed another one.
unused as (
    select
        actions.session_id, null as turn_id, actions.tool_name,
        min(actions.started_at) as started_at,
        count(distinct actions.turn_id) filter (
            where actions.is_offered and busy_turns.turn_id is null
        ) as idle_count
    from actions
    left join busy_turns on actions.turn_id = busy_turns.turn_id
    group by actions.session_id, actions.tool_name
    having sum(actions.call_count) = 0
),

withheld as (
    select session_id, turn_id, tool_name, min(started_at) as started_at
    from tools
    group by session_id, turn_id, tool_name
    having bool_or(is_withheld) and not bool_or(is_offered)
)

select {{ finding('variable_cleared', '{variable_name} lost its value', 'variable_name') }}
from variables where is_cleared
union all
select
    {{ finding(
        'variable_overwritten', '{variable_name} got {write_count} values in one turn',
        'variable_name'
    ) }}
from variables where is_changed and write_count >= 2
union all
select
    {{ finding('unused_action', '{tool_name} was passed over in {idle_count} turns', 'tool_name') }}
from unused where idle_count >= 6
union all
select {{ finding('withheld_action', '{tool_name} was kept from the model', 'tool_name') }}
from withheld
