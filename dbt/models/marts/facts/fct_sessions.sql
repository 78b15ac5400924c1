-- One row per session id seen in any table.
{% set has_its_steps = '(steps.session_id is not null or sessions.needs_no_steps)' %}
with

sessions as (select * from {{ ref('int_sessions') }}),

ends as (select * from {{ ref('int_session_ends') }}),

scores as (select * from {{ ref('int_session_scores') }}),

{% if var('session_variables') %}
    variables as (
        {{ session_variables() }}
    ),
{% endif %}

turns as (
    select
        session_id,
        count(*) as turn_count,
        count(*) filter (where is_user_turn) as user_turn_count,
        count(*) filter (where error_count > 0) as error_turn_count,
        count(distinct topic) as topic_count,
        bool_or({{ is_one_of('topic', var('escalation_topics')) }}) as has_escalation_topic,
        {{ elapsed_ms('min(started_at)', 'max(ended_at)') }} as duration_ms,
        max(ttfr_ms) as longest_wait_ms,
        {{ total('adherence_rated_count') }} as adherence_rated_count,
        {{ total('high_adherence_count') }} as high_adherence_count,
        max_by(task_resolution, turn_number) filter (where task_resolution is not null)
            as task_resolution,
        {{ known_count("feedback = 'good'") }} as thumbs_up_count,
        {{ known_count("feedback = 'bad'") }} as thumbs_down_count
    from ({{ touched_rows(ref('fct_turns')) }}) as touched
    group by session_id
),

steps as (
    select
        session_id,
        {{ total('step_count') }} as step_count,
        {{ total('llm_step_count') }} as llm_step_count,
        {{ total('action_count') }} as action_count,
        {{ total('error_count') }} as error_count,
        sum(escalation_count) > 0 as has_escalation_step
    from {{ ref('int_turn_steps') }}
    group by session_id
),

-- Calls and charges are read directly, because some belong to no turn.
calls as (
    select
        session_id,
        count(*) as llm_call_count,
        {{ known_total('prompt_tokens') }} as prompt_tokens,
        {{ known_total('completion_tokens') }} as completion_tokens,
        {{ known_total('total_tokens') }} as total_tokens,
        {{ total('if(total_tokens is null, 0, llm_step_count)') }} as audited_llm_step_count
    from ({{ touched_rows(ref('fct_llm_calls')) }}) as touched
    group by session_id
),

charges as (
    select session_id, {{ exact_total('credits') }} as credits
    from ({{ touched_rows(ref('fct_charges')) }}) as touched
    group by session_id
),

joined as (
    select
        sessions.*,
        ends.is_ended, ends.end_reason, ends.last_activity_at, ends.times_out_at,
        case when ends.is_ended then turns.duration_ms end as duration_ms,
        {{ zero_filled('turns', ['turn_count', 'topic_count']) }},
        {{ zero_filled('turns', ['user_turn_count'], 'sessions.is_engaged is not null') }},
        {{ zero_filled('turns', ['error_turn_count'], has_its_steps) }},
        {{ zero_filled('turns', ['adherence_rated_count', 'high_adherence_count']) }},
        turns.longest_wait_ms, turns.task_resolution,
        turns.thumbs_up_count, turns.thumbs_down_count,
        {{ zero_filled('steps', ['step_count', 'llm_step_count']) }},
        {{ zero_filled('steps', ['action_count', 'error_count'], has_its_steps) }},
        calls.llm_call_count, calls.prompt_tokens, calls.completion_tokens, calls.total_tokens,
        coalesce(calls.audited_llm_step_count, 0) as audited_llm_step_count,
        {{ priced_by('sessions') }} as priced_by,
        coalesce(
            charges.credits,
            case when sessions.has_usage or {{ has_its_steps }} then 0 end
        ) as credits,
        scores.deflection_score, scores.scored_as, scores.quality_score, scores.intent,
        coalesce(scores.quality_score_count, 0) as quality_score_count,
        {% for name in var('session_variables') %}
            variables."var_{{ name }}",
        {% endfor %}
        {{ has_its_steps }} or ends.end_reason is not null as would_show_escalation,
        coalesce(
            {{ is_handover('ends.end_reason') }} or {{ is_handover('sessions.end_type') }}
            or steps.has_escalation_step
            or turns.has_escalation_topic,
            false
        ) as shows_escalation
    from sessions
    inner join ends on sessions.session_id = ends.session_id
    {% for part in ['turns', 'steps', 'calls', 'charges', 'scores'] %}
        left join {{ part }} on sessions.session_id = {{ part }}.session_id
    {% endfor %}
    {% if var('session_variables') %}
        left join variables on sessions.session_id = variables.session_id
    {% endif %}
)

select
    session_id,
    source,
    agent_name, agent_version, agent_type, channel, is_test, user_id, messaging_session_id,
    started_at,
    {{ reporting_date('started_at') }} as session_date,
    last_activity_at, times_out_at, duration_ms, longest_wait_ms,
    turn_count, user_turn_count, topic_count, step_count, action_count,
    error_count, error_turn_count,
    is_engaged, is_ended, end_reason,
    case when shows_escalation or would_show_escalation then shows_escalation end as is_escalated,
    case when scored_as is not null then scored_as = 'deflected' and not shows_escalation end
        as is_deflected,
    case when scored_as is not null then scored_as = 'abandoned' and not shows_escalation end
        as is_abandoned,
    case
        when shows_escalation then 'escalated'
        when not is_engaged then 'unengaged'
        else nullif(scored_as, 'undecided')
    end as outcome,
    intent,
    deflection_score, quality_score, quality_score_count, task_resolution,
    adherence_rated_count, high_adherence_count, thumbs_up_count, thumbs_down_count,
    llm_call_count, prompt_tokens, completion_tokens, total_tokens,
    llm_step_count, audited_llm_step_count,
    credits,
    not has_usage or priced_by <> 'action' as is_credits_estimated,
    {{ usd('credits') }} as cost_usd,
    {% for name in var('session_variables') %}
        "var_{{ name }}",
    {% endfor %}
    session_id as unit_id
from joined
