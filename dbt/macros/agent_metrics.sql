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
    select {{ key_list }}, {{ session_measures() }} from sessions group by {{ key_list }}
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
    {{ zero_filled('session_totals', [
        'session_count', 'user_count', 'engaged_session_count', 'escalated_session_count',
        'ended_session_count', 'ended_session_turn_count', 'timed_session_count',
    ]) }},
    engagement_rate, escalation_rate, turns_per_session, session_duration_mean_ms,
    {{ percentile_columns('session_duration') }},

    {{ zero_filled('session_totals', ['scored_session_count']) }},
    deflected_session_count, abandoned_session_count, ambiguous_session_count,
    deflection_rate, abandonment_rate,
    {{ zero_filled('session_totals', ['resolution_rated_session_count', 'quality_score_count']) }},
    resolved_session_count, task_resolution_rate, quality_score,

    {{ zero_filled('session_totals', [
        'audited_session_count', 'llm_step_count', 'audited_llm_step_count',
    ]) }},
    audit_coverage_rate, llm_call_count, prompt_tokens, completion_tokens, total_tokens,

    {{ zero_filled('session_totals', ['credits', 'estimated_credits', 'cost_usd']) }},
    credits_per_session, credits_per_deflected_session,

    {{ zero_filled('turn_totals', [
        'turn_count', 'user_turn_count', 'answered_turn_count', 'timely_turn_count',
        'error_turn_count', 'successful_turn_count', 'interrupted_turn_count', 'action_count',
        'timed_turn_count',
    ]) }},
    response_rate, error_rate, success_rate, interruption_rate,
    {{ percentile_columns('ttfr') }},
    {{ percentile_columns('ttlt') }},
    turn_duration_mean_ms,
    {{ percentile_columns('turn_duration') }},
    wait_llm_ms, wait_action_ms, wait_routing_ms, wait_other_ms,

    {{ zero_filled('turn_totals', [
        'adherence_rated_count', 'high_adherence_count', 'groundedness_rated_count',
        'toxicity_score_count', 'screened_turn_count',
    ]) }},
    adherence_rate, grounded_turn_count, groundedness_rate,
    thumbs_up_count, thumbs_down_count, positive_feedback_rate,
    toxicity, pii_turn_count, prompt_attack_turn_count,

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


{# The columns that percentiles_ms made. #}
{% macro percentile_columns(name) -%}
    {{ name }}_p50_ms, {{ name }}_p90_ms, {{ name }}_p95_ms, {{ name }}_p99_ms
{%- endmacro %}
