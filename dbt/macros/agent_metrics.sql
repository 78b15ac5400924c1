{#
    The select behind agg_agent_daily and agg_agent_hourly. A day cannot be added up from its
    hours, because percentiles do not add, so both read the facts through this one definition.
#}
{% macro agent_metrics(is_hourly) -%}
{%- set key = ['metric_date'] + (['metric_hour'] if is_hourly else []) + ['agent_name', 'is_test'] -%}
{%- set key_list = key | join(', ') -%}
with

sessions as ({{ in_periods(ref('fct_sessions'), 'session_date') }}),

turns as ({{ in_periods(ref('fct_turns'), 'turn_date') }}),

errors as ({{ in_periods(ref('fct_errors'), 'error_date') }}),

session_totals as (
    select
        {{ key_list }},
        count(*) as session_count,
        count(*) filter (where is_engaged) as engaged_session_count,
        count(*) filter (where is_escalated) as escalated_session_count,
        count(*) filter (where is_ended) as ended_session_count,
        {{ total('case when is_ended then turn_count end') }} as ended_session_turn_count,
        {{ percentiles_ms('duration_ms', 'session_duration') }}
    from sessions
    group by {{ key_list }}
),

turn_totals as (select {{ key_list }}, {{ turn_measures() }} from turns group by {{ key_list }}),

error_totals as (select {{ key_list }}, count(*) as error_count from errors group by {{ key_list }}),

-- A period can have turns and no session: each fact counts in the period in which it started.
periods as (
    select {{ key_list }} from session_totals
    union
    select {{ key_list }} from turn_totals
    union
    select {{ key_list }} from error_totals
)

select
    {% for column in key %}periods.{{ column }}, {% endfor %}
    coalesce(session_totals.session_count, 0) as session_count,
    coalesce(session_totals.engaged_session_count, 0) as engaged_session_count,
    coalesce(session_totals.escalated_session_count, 0) as escalated_session_count,
    coalesce(session_totals.ended_session_count, 0) as ended_session_count,
    coalesce(session_totals.ended_session_turn_count, 0) as ended_session_turn_count,
    {{ rate('engaged_session_count', 'session_count') }} as engagement_rate,
    {{ rate('escalated_session_count', 'engaged_session_count') }} as escalation_rate,
    {{ rate('ended_session_turn_count', 'ended_session_count') }} as turns_per_session,
    {{ percentile_columns('session_totals', 'session_duration') }},
    coalesce(turn_totals.turn_count, 0) as turn_count,
    coalesce(turn_totals.user_turn_count, 0) as user_turn_count,
    coalesce(turn_totals.answered_turn_count, 0) as answered_turn_count,
    coalesce(turn_totals.error_turn_count, 0) as error_turn_count,
    turn_totals.error_rate,
    {{ percentile_columns('turn_totals', 'ttfr') }},
    {{ percentile_columns('turn_totals', 'turn_duration') }},
    coalesce(error_totals.error_count, 0) as error_count
from periods
{% for totals in ['session_totals', 'turn_totals', 'error_totals'] -%}
left join {{ totals }} on
    {%- for column in key %}
    {{ 'and ' if not loop.first }}periods.{{ column }} is not distinct from {{ totals }}.{{ column }}
    {%- endfor %}
{% endfor -%}
{%- endmacro %}


{% macro in_periods(fact, date_column) -%}
    select *, {{ date_column }} as metric_date, {{ reporting_hour('started_at') }} as metric_hour
    from ({{ touched_rows(fact, by='date') }}) as touched
{%- endmacro %}
