-- One row per TURN interaction, numbered and timed. Apart from fct_turns, because one query with
-- the joins of both runs out of memory on a large first load.
with

turns as (select * from {{ ref('int_interactions') }} where interaction_type = 'TURN'),

messages as (select * from {{ ref('int_interaction_messages') }}),

waits as (select * from {{ ref('int_turn_waits') }})

select
    turns.interaction_id as turn_id,
    turns.session_id,
    row_number() over (
        partition by turns.unit_id order by turns.started_at nulls last, turns.interaction_id
    ) as turn_number,
    turns.topic,
    turns.started_at,
    turns.ended_at,
    {{ reporting_date('turns.started_at') }} as turn_date,
    {{ elapsed_ms('turns.started_at', 'turns.ended_at') }} as duration_ms,
    messages.ttfr_ms,
    messages.ttlt_ms,
    messages.asked_at,
    {% for kind in ['llm', 'action', 'routing'] %}
        case when messages.ttfr_ms is not null then coalesce(waits.{{ kind }}_ms, 0) end
            as wait_{{ kind }}_ms,
    {% endfor %}
    messages.ttfr_ms
    - coalesce(waits.llm_ms + waits.action_ms + waits.routing_ms, 0) as wait_other_ms,
    messages.user_message_count > 0 as has_user_message,
    turns.unit_id
from turns
left join messages
    on turns.interaction_id = messages.interaction_id and turns.unit_id = messages.unit_id
left join waits on turns.interaction_id = waits.turn_id
