{#
    The columns that every rule selects, from rows with `session_id`, `turn_id` and `started_at`.
    `detail` is a sentence in which each `{expression}` stands for its value.
#}
{% macro finding(name, detail, subject='null') -%}
    session_id,
    turn_id,
    '{{ name }}' as finding,
    cast({{ subject }} as varchar) as subject,
    {% for piece in detail.replace('}', '{').split('{') -%}
        {%- if loop.index is odd -%}
            {{ quoted(piece) }}
        {%- else %} || coalesce(cast({{ piece }} as varchar), '(unnamed)') || {% endif -%}
    {%- endfor %} as detail,
    started_at as found_at
{%- endmacro %}


{# Nothing in the data marks the router, so it is known by the names that Salesforce gives it. #}
{% macro is_router(topic) -%}
    coalesce(
        lower(replace({{ topic }}, ' ', '_')) in ('topic_selector', 'agent_router', 'start_agent'),
        false
    )
{%- endmacro %}
