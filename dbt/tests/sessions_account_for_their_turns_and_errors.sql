-- Sessions count their errors through a roll-up of steps, which a join could drop or repeat.
{{ config(meta={'dagster': {'ref': {'name': 'fct_sessions'}}}) }}
with

sessions as ({{ touched_rows(ref('fct_sessions')) }}),

turns as ({{ touched_rows(ref('fct_turns')) }}),

errors as ({{ touched_rows(ref('fct_errors')) }}),

entries as (
    select session_id, turn_count, error_count from sessions
    union all
    select session_id, -1 as turn_count, 0 as error_count from turns
    union all
    select session_id, 0 as turn_count, -1 as error_count from errors
)

select session_id, sum(turn_count) as extra_turns, sum(error_count) as extra_errors
from entries
where session_id is not null
group by session_id
having sum(turn_count) <> 0 or sum(error_count) <> 0
