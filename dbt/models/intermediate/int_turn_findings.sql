-- One row per fault in how a conversation went: its turns, their replies and their topics.
with

sessions as ({{ touched_rows(ref('fct_sessions')) }}),

turns as ({{ touched_rows(ref('fct_turns')) }}),

transitions as ({{ touched_rows(ref('fct_topic_transitions')) }}),

silences as (
    select * from {{ ref('int_interaction_messages') }} where message_count = user_message_count
),

-- A question can arrive hours before its reply, so the steps must be in and the talk have moved on.
unanswered as (
    select turns.*
    from turns
    inner join silences
        on turns.turn_id = silences.interaction_id and turns.unit_id = silences.unit_id
    inner join sessions on turns.session_id = sessions.session_id
    where
        turns.step_count > 0
        and not turns.is_interrupted
        and (sessions.is_ended or turns.turn_number < sessions.turn_count)
),

kept_by_router as (
    select turns.*
    from turns
    left join silences
        on turns.turn_id = silences.interaction_id and turns.unit_id = silences.unit_id
    where turns.is_user_turn and {{ is_router('turns.topic') }} and silences.unit_id is null
),

-- A turn can search several retrievers, and one good result is enough.
gaps as (
    select session_id, turn_id, min(retriever) as retriever, min(started_at) as started_at
    from ({{ touched_rows(ref('fct_retrievals')) }}) as touched
    group by session_id, turn_id
    having bool_and(is_unanswered)
),

long_sessions as (select *, null as turn_id from sessions where user_turn_count >= 15),

bounces as (
    select
        session_id,
        null as turn_id,
        least(from_topic, to_topic) || ' and ' || greatest(from_topic, to_topic) as topics,
        min(started_at) as started_at,
        count(*) as move_count
    from transitions
    group by session_id, least(from_topic, to_topic) || ' and ' || greatest(from_topic, to_topic)
    having count(*) >= 4
)

select {{ finding('unanswered_turn', 'Turn {turn_number} got no reply', 'topic') }} from unanswered
union all
select {{ finding('router_answered', '{topic} replied without choosing a topic', 'topic') }}
from kept_by_router
union all
select {{ finding('low_adherence', 'Turn {turn_number} was rated low for adherence', 'topic') }}
from turns where adherence = 'low'
union all
select {{ finding('knowledge_gap', '{retriever} found nothing that answered it', 'retriever') }}
from gaps
union all
select {{ finding('many_turns', 'The user took {user_turn_count} turns') }} from long_sessions
union all
select {{ finding('topic_bouncing', '{move_count} moves between {topics}', 'topics') }} from bounces
