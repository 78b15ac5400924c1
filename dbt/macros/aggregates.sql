{#
    The select behind agg_agent_daily and agg_agent_hourly. A day cannot be added up from its
    hours, because percentiles do not add, so both read the facts.
#}
{% macro agent_aggregate(key) -%}
{%- set key_list = key | join(', ') -%}
with

sessions as ({{ in_periods(ref('fct_sessions'), 'session_date') }}),

turns as ({{ in_periods(ref('fct_turns'), 'turn_date') }}),

errors as ({{ in_periods(ref('fct_errors'), 'error_date') }}),

sessions_totals as (
    select {{ key_list }}, {{ agent_metrics_of_sessions() }} from sessions group by {{ key_list }}
),

turns_totals as (
    select {{ key_list }}, {{ agent_metrics_of_turns() }} from turns group by {{ key_list }}
),

errors_totals as (
    select {{ key_list }}, {{ agent_metrics_of_errors() }} from errors group by {{ key_list }}
)

{{ side_by_side(['sessions_totals', 'turns_totals', 'errors_totals'], key, agent_metric_columns()) }}
{%- endmacro %}


{% macro in_periods(fact, date_column) -%}
    select *, {{ date_column }} as metric_date, {{ reporting_hour('started_at') }} as metric_hour
    from ({{ touched_rows(fact, by='date') }}) as touched
{%- endmacro %}


{# One row for each key that any of the CTEs has. A period can have turns and no session. #}
{% macro side_by_side(ctes, key, columns) -%}
select
    {% for column in key %}all_keys.{{ column }}, {% endfor %}{{ columns }}
from (
    {%- for cte in ctes %}
    select {{ key | join(', ') }} from {{ cte }}{{ ' union' if not loop.last }}
    {%- endfor %}
) as all_keys
{% for cte in ctes -%}
left join {{ cte }} on
    {%- for column in key %}
    {{ 'and ' if not loop.first }}all_keys.{{ column }} is not distinct from {{ cte }}.{{ column }}
    {%- endfor %}
{% endfor -%}
{%- endmacro %}
