-- One row per turn whose topic differs from the last topic that its session had.
with

turns as ({{ touched_rows(ref('fct_turns')) }}),

-- Turns without a topic are stepped over, so that A, none, B is one move from A to B.
sequenced as (
    select *, lag(topic) over (partition by session_id order by turn_number) as from_topic
    from turns
    where topic is not null and session_id is not null
)

select
    turn_id,
    session_id,
    turn_number,
    agent_name,
    agent_version,
    channel,
    is_test,
    from_topic,
    topic as to_topic,
    started_at,
    turn_date as transition_date,
    unit_id
from sequenced
where from_topic <> topic
