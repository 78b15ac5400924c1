-- Sessions count through roll-ups and joins, any of which could drop or repeat a row.
{{ config(meta={'dagster': {'ref': {'name': 'fct_sessions'}}}) }}
with

sessions as ({{ touched_rows(ref('fct_sessions')) }}),

turns as ({{ touched_rows(ref('fct_turns')) }}),

errors as ({{ touched_rows(ref('fct_errors')) }}),

calls as ({{ touched_rows(ref('fct_llm_calls')) }}),

entries as (
    select session_id, turn_count, error_count, coalesce(total_tokens, 0) as tokens from sessions
    union all
    select session_id, -1 as turn_count, 0 as error_count, 0 as tokens from turns
    union all
    select session_id, 0 as turn_count, -1 as error_count, 0 as tokens from errors
    union all
    select session_id, 0 as turn_count, 0 as error_count, -total_tokens as tokens from calls
)

select
    session_id,
    sum(turn_count) as extra_turns,
    sum(error_count) as extra_errors,
    sum(tokens) as extra_tokens
from entries
where session_id is not null
group by session_id
having sum(turn_count) <> 0 or sum(error_count) <> 0 or sum(tokens) <> 0
