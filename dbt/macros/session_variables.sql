{#
    One row per session with a `var_<name>` for each promoted variable, as a select: the value that
    the session started with, else the last that a step held.
#}
{% macro session_variables() -%}
    select
        session_id,
        {%- for name in var('session_variables') %}
        {%- set value = "nullif(" ~ map_value('promoted_variables', name) ~ ", '')" %}
        max_by({{ value }}, place) filter (where {{ value }} is not null)
            as "var_{{ name }}"{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        select
            session_id,
            promoted_variables,
            row_number() over (
                partition by session_id order by is_start, started_at nulls first, holder_id
            ) as place
        from (
            select session_id, promoted_variables, true as is_start, started_at, session_id as holder_id
            from {{ source('lake', 'sessions') }}
            union all
            select session_id, promoted_variables, false as is_start, started_at, step_id as holder_id
            from {{ source('lake', 'steps') }}
        ) as holders
        where cardinality(promoted_variables) > 0
    ) as held
    group by session_id
{%- endmacro %}
