{# What every grouping of fct_sessions reports. #}
{% macro session_measures() -%}
    {%- set engaged = count_of('is_engaged') -%}
    {%- set ended_turns = total('case when is_ended then turn_count end') -%}
    {%- set deflected = known_count('is_deflected') -%}
    {%- set resolved = known_count("task_resolution = 'fully_resolved'") -%}
    count(*) as session_count,
    count(distinct user_id) as user_count,
    {{ engaged }} as engaged_session_count,
    {{ count_of('is_escalated') }} as escalated_session_count,
    {{ count_of('is_ended') }} as ended_session_count,
    {{ ended_turns }} as ended_session_turn_count,
    {{ rate(engaged, 'count(*)') }} as engagement_rate,
    {{ rate(count_of('is_escalated'), engaged) }} as escalation_rate,
    {{ rate(ended_turns, count_of('is_ended')) }} as turns_per_session,
    count(duration_ms) as timed_session_count,
    {{ mean_ms('duration_ms') }} as session_duration_mean_ms,
    {{ percentiles_ms('duration_ms', 'session_duration') }},

    count(is_deflected) as scored_session_count,
    {{ deflected }} as deflected_session_count,
    {{ known_count('is_abandoned') }} as abandoned_session_count,
    case when count(is_deflected) > 0 then {{ count_of("outcome = 'ambiguous'") }} end
        as ambiguous_session_count,
    {{ rate(deflected, engaged) }} as deflection_rate,
    {{ rate(known_count('is_abandoned'), engaged) }} as abandonment_rate,
    count(task_resolution) as resolution_rated_session_count,
    {{ resolved }} as resolved_session_count,
    {{ rate(resolved, 'count(task_resolution)') }} as task_resolution_rate,
    {{ total('quality_score_count') }} as quality_score_count,
    {{ pooled_mean('quality_score', 'quality_score_count') }} as quality_score,

    count(llm_call_count) as audited_session_count,
    {{ known_total('llm_call_count') }} as llm_call_count,
    {{ known_total('prompt_tokens') }} as prompt_tokens,
    {{ known_total('completion_tokens') }} as completion_tokens,
    {{ known_total('total_tokens') }} as total_tokens,
    {{ total('llm_step_count') }} as llm_step_count,
    {{ total('audited_llm_step_count') }} as audited_llm_step_count,
    case
        when count(llm_call_count) > 0
            then {{ rate('sum(audited_llm_step_count)', 'sum(llm_step_count)') }}
    end as audit_coverage_rate,

    {{ cost_measures('is_credits_estimated') }},
    {{ mean(exact_total('credits'), 'count(*)') }} as credits_per_session,
    {{ mean(exact_total('credits'), deflected) }} as credits_per_deflected_session
{%- endmacro %}
