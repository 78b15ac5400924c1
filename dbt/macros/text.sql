{% macro quoted(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}


{# Whether a column holds one of the names from a setting, in any letter case. #}
{% macro is_one_of(column, names) -%}
    {%- if names -%}
        lower({{ column }}) in (
            {%- for name in names %}lower({{ quoted(name) }}){{ ', ' if not loop.last }}{% endfor -%}
        )
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}


{#
    A topic's or step's name without the ids that change with each version of the agent:
    `<Topic>_<planner>` gives the topic and `<Topic>_<planner>.<Action>_<id>` the action.
    A planner's id starts with `16j`, which tells it from a word of the same length.
#}
{% macro without_planner(name) -%}
    {%- set planner = '_(16j[A-Za-z0-9]{12}([A-Za-z0-9]{3})?|PlannerPreview-[A-Za-z0-9-]+)' -%}
    {%- set action_id = '_[0-9][A-Za-z0-9]{14}([A-Za-z0-9]{3})?$' -%}
    case
        {#- Most names stop here, and never meet a regular expression. #}
        when strpos({{ name }}, '_16j') = 0 and strpos({{ name }}, '_PlannerPreview-') = 0
            then {{ name }}
        when strpos({{ name }}, '.') = 0
            then {{ replace_matches(name, planner ~ '$', '') }}
        else {{ replace_matches(name, '^.*' ~ planner ~ '\\.|' ~ planner ~ '$|' ~ action_id, '') }}
    end
{%- endmacro %}


{# Whether an end step's name or a session's end type says that a person took over. #}
{% macro is_handover(reason) -%}
    upper({{ reason }}) in ('CLOSED_TRANSFERRED', 'TRANSFERRED', 'ESCALATED')
{%- endmacro %}
