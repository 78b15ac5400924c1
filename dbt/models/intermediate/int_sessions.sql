-- One row per session id seen in any table, with what every fact says about its session.
{% set test_channels = '(?i)builder|preview|\\btest|^unknown \\(internal\\)$' %}
{% set optional_tables = {
    'requests': 'logged_at',
    'usage': 'used_at',
    'moments': 'started_at',
    'tag_associations': 'created_at',
} %}
with

sessions as (select * from {{ ref('stg_sessions') }}),

participants as (select * from {{ ref('int_session_participants') }}),

messages as (select * from {{ ref('int_interaction_messages') }}),

-- Read from the messages, not the turns: a turn with no key is joined to no message.
questions as (
    select session_id, count(interaction_id) > 0 as has_user_turn
    from messages
    where user_message_count > 0
    group by session_id
),

covered_days as (
    select
        covered_day,
        bool_or(source_table = 'messages') as has_messages,
        bool_or(source_table = 'steps') as has_steps
    from {{ source('run', 'covered_days') }}
    group by covered_day
),

-- The tables left out add no id: they know their session only through one of these.
sightings as (
    select 'sessions' as seen_in, session_id, started_at as seen_at, false as is_draft, is_trace
    from sessions
    union all
    select 'participants' as seen_in, session_id, started_at as seen_at, is_draft, null as is_trace
    from participants
    union all
    select
        case when interaction_type = 'TURN' then 'turns' else 'interactions' end as seen_in,
        session_id, started_at as seen_at, is_draft, is_trace
    from {{ ref('int_interactions') }}
    union all
    select 'messages' as seen_in, session_id, first_sent_at as seen_at, false as is_draft, is_trace
    from messages
    {% for name, time in optional_tables.items() %}
        union all
        select
            '{{ name }}' as seen_in, session_id, {{ time }} as seen_at,
            false as is_draft, null as is_trace
        from {{ source('lake', name) }}
    {% endfor %}
),

seen as (
    select
        session_id,
        min(seen_at) as first_seen_at,
        bool_or(is_draft) as is_draft,
        -- One row from the org makes it the org's session, though a trace of it was loaded too.
        coalesce(bool_and(is_trace), false) as is_trace,
        bool_or(seen_in = 'turns') as has_turns,
        bool_or(seen_in = 'messages') as has_messages,
        bool_or(seen_in = 'requests') as has_requests,
        bool_or(seen_in = 'usage') as has_usage
    from sightings
    where session_id is not null
    group by session_id
)

select
    seen.session_id,
    case when seen.is_trace then 'trace' else 'stdm' end as source,
    participants.agent_name,
    participants.agent_version,
    participants.agent_type,
    sessions.channel,
    seen.is_trace
    or seen.is_draft
    or coalesce({{ matches('sessions.channel', test_channels) }}, false) as is_test,
    sessions.voice_call_id is not null
    or coalesce({{ matches('sessions.channel', '(?i)voice|pstn') }}, false) as is_voice,
    participants.user_id,
    sessions.messaging_session_id,
    coalesce(sessions.started_at, seen.first_seen_at) as started_at,
    sessions.ended_at,
    sessions.end_type,
    sessions.session_id is not null as has_session_row,
    case
        when
            seen.has_messages or seen.is_trace or (not seen.has_turns and covered_days.has_messages)
            then questions.session_id is not null
    end as is_engaged,
    -- A welcome takes no step, so a session of nothing else is whole without any.
    coalesce(
        (seen.is_trace or (covered_days.has_steps and (seen.has_messages or not seen.has_turns)))
        and not coalesce(questions.has_user_turn, false),
        false
    ) as needs_no_steps,
    seen.has_requests,
    seen.has_usage
from seen
left join sessions on seen.session_id = sessions.session_id
left join participants on seen.session_id = participants.session_id
left join questions on seen.session_id = questions.session_id
left join covered_days
    on cast(coalesce(sessions.started_at, seen.first_seen_at) as date) = covered_days.covered_day
