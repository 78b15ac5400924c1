{# A sum that is 0 over no rows and as wide as a count. DuckDB's own is wider than BI drivers read. #}
{% macro total(value) -%}
    cast(coalesce(sum({{ value }}), 0) as bigint)
{%- endmacro %}


{# The same, but NULL where no row has a value: absent data is not a count of zero. #}
{% macro known_total(value) -%}
    cast(sum({{ value }}) as bigint)
{%- endmacro %}


{# The rows for which a condition holds, or NULL if it is unknown for all of them. #}
{% macro known_count(condition) -%}
    {{ known_total('cast(' ~ condition ~ ' as integer)') }}
{%- endmacro %}


{# A number that adds up to the same in any order, which a float does not. #}
{% macro exact(value) -%}
    try_cast({{ value }} as decimal(18, 6))
{%- endmacro %}


{% macro exact_total(value) -%}
    cast(coalesce(sum({{ exact(value) }}), 0) as double)
{%- endmacro %}


{# To six places. Engines' own round() breaks ties in different ways. #}
{% macro rounded(value) -%}
    floor(({{ value }}) * 1e6 + 0.5) / 1e6
{%- endmacro %}


{% macro rounding() -%}
    {{ rounded(caller()) }}
{%- endmacro %}


{# NULL when there is nothing to divide by. #}
{% macro mean(sum, count) -%}
    {{ rounded('cast(' ~ sum ~ ' as double) / nullif(' ~ count ~ ', 0)') }}
{%- endmacro %}


{# Counts from the optional side of a join, where no row means none, or unknown unless `if_known`. #}
{% macro zero_filled(cte, names, if_known='true') -%}
    {%- for name in names -%}
        case when {{ if_known }} then coalesce({{ cte }}.{{ name }}, 0) end as {{ name }}
        {{- ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
