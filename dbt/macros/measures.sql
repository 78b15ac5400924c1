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


{% macro mean(sum, count) -%}
    {{ rounded(rate(sum, count)) }}
{%- endmacro %}


{# The mean of the scores behind several means. #}
{% macro pooled_mean(value, count) -%}
    {{ mean(exact_total(value ~ ' * ' ~ count), 'sum(' ~ count ~ ')') }}
{%- endmacro %}


{% macro mean_ms(value) -%}
    cast(round({{ rate('sum(' ~ value ~ ')', 'count(' ~ value ~ ')') }}) as bigint)
{%- endmacro %}


{# NULL when there is nothing to divide by: no traffic is not a rate of zero. #}
{% macro rate(part, whole) -%}
    cast({{ part }} as double) / nullif({{ whole }}, 0)
{%- endmacro %}


{# Four columns, `<name>_p50_ms` to `<name>_p99_ms`, in whole milliseconds. #}
{% macro percentiles_ms(value, name) -%}
    {%- for rank in [50, 90, 95, 99] -%}
        cast(round({{ percentile(value, rank / 100) }}) as bigint) as {{ name }}_p{{ rank }}_ms
        {{- ',\n' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# The rows for which a condition holds. #}
{% macro count_of(condition) -%}
    count(*) filter (where {{ condition }})
{%- endmacro %}


{% macro cost_measures(is_estimated) -%}
    {{ exact_total('credits') }} as credits,
    {{ exact_total('case when ' ~ is_estimated ~ ' then credits end') }} as estimated_credits,
    {{ usd(exact_total('credits')) }} as cost_usd
{%- endmacro %}


{# Counts from the optional side of a join, where no row means none. #}
{% macro zero_filled(cte, names) -%}
    {%- for name in names -%}
        coalesce({{ cte }}.{{ name }}, 0) as {{ name }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
