{#
    What a row of int_sessions is charged by: 'action', 'minute' or 'conversation'. It is never
    two of them, so nothing is counted twice. Only a service agent's live chats are conversations.
#}
{% macro priced_by(sessions) -%}
    case
        when {{ var('credits_per_voice_minute') != 0 }} and {{ sessions }}.is_voice then 'minute'
        when
            {{ var('usd_per_conversation') != 0 }}
            and not {{ sessions }}.is_voice
            and not {{ sessions }}.is_test
            and coalesce({{ matches(sessions ~ '.agent_type', '(?i)serviceagent') }}, true)
            then 'conversation'
        else 'action'
    end
{%- endmacro %}


{% macro usd(credits) -%}
    {{ rounded(credits ~ ' * cast(' ~ var('usd_per_credit') ~ ' as double)') }}
{%- endmacro %}
