-- One row per turn, topic and tool that the model was offered, was denied or called.
{% set lists = ['tools_offered', 'tools_withheld', 'tools_called'] %}
{% set built_in = '(?i)^(__.+__|user.?(input|select.?record)|inappropriate.?content'
    ~ '|prompt.?injection|reverse.?engineering)(.?guardrail)?$' %}
with

turns as ({{ touched_rows(ref('fct_turns')) }}),

steps as (
    select interaction_id, node, {{ lists | join(', ') }}
    from {{ ref('stg_steps') }}
    where coalesce({{ lists | join(', ') }}) is not null
),

mentions as ({{ exploded('steps', joined_lists(lists), 'tool') }}),

uses as (
    select
        turns.turn_id, turns.session_id, turns.agent_name, turns.agent_version, turns.channel,
        turns.is_test, turns.started_at, turns.turn_date, turns.unit_id,
        -- A turn passes through the router and perhaps several topics, each with its own tools.
        coalesce(mentions.node, turns.topic) as topic,
        {{ without_planner('mentions.tool') }} as tool_name,
        {{ occurrences('mentions.tools_offered', 'mentions.tool') }} as offer_count,
        {{ occurrences('mentions.tools_withheld', 'mentions.tool') }} as denial_count,
        {{ occurrences('mentions.tools_called', 'mentions.tool') }} as call_count
    from mentions
    inner join turns on mentions.interaction_id = turns.turn_id
)

select
    turn_id, session_id, agent_name, agent_version, channel, is_test, topic, tool_name,
    {{ matches('tool_name', built_in) }} as is_built_in,
    sum(offer_count) > 0 as is_offered,
    sum(denial_count) > 0 as is_withheld,
    {{ total('call_count') }} as call_count,
    started_at, turn_date, unit_id
from uses
group by
    turn_id, session_id, agent_name, agent_version, channel, is_test, topic, tool_name,
    started_at, turn_date, unit_id
