{# A sum that is 0 over no rows and as wide as a count. DuckDB's own is wider than BI drivers read. #}
{% macro total(value) -%}
    cast(coalesce(sum({{ value }}), 0) as bigint)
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


{# Those four columns, passed on from a CTE. #}
{% macro percentile_columns(cte, name) -%}
    {%- for rank in [50, 90, 95, 99] -%}
        {{ cte }}.{{ name }}_p{{ rank }}_ms{{ ',\n' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# What every grouping of fct_turns reports. #}
{% macro turn_measures() -%}
    count(*) as turn_count,
    count(*) filter (where is_user_turn) as user_turn_count,
    count(ttfr_ms) as answered_turn_count,
    count(*) filter (where error_count > 0) as error_turn_count,
    {{ rate('count(*) filter (where error_count > 0)', 'count(*)') }} as error_rate,
    {{ percentiles_ms('ttfr_ms', 'ttfr') }},
    {{ percentiles_ms('duration_ms', 'turn_duration') }}
{%- endmacro %}
