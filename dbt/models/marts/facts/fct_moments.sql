-- One row per moment: a run of turns in which the user wanted one thing.
with

sessions as ({{ touched_rows(ref('fct_sessions')) }}),

scores as (
    select
        moment_id,
        max(label) filter (where scorer = 'intent') as intent,
        max(score) filter (where scorer = 'quality') as quality_score
    from ({{ touched_rows(ref('fct_scores')) }}) as touched
    where not is_custom
    group by moment_id
),

moments as (
    select
        moment_id, session_id, started_at, ended_at,
        row_number() over (partition by session_id order by started_at, moment_id) as moment_number,
        count(*) over (partition by session_id) as moment_count
    from {{ source('lake', 'moments') }}
)

select
    moments.moment_id, moments.session_id, moments.moment_number,
    scores.intent, scores.quality_score,
    -- How a session ended is put down to the last thing that its user wanted.
    {% for ending in ['is_escalated', 'is_abandoned'] %}
        case
            when sessions.{{ ending }} is not null
                then sessions.{{ ending }} and moments.moment_number = moments.moment_count
        end as {{ ending }},
    {% endfor %}
    sessions.agent_name, sessions.agent_version, sessions.channel, sessions.is_test,
    moments.started_at,
    {{ elapsed_ms('moments.started_at', 'moments.ended_at') }} as duration_ms,
    {{ reporting_date('moments.started_at') }} as moment_date,
    moments.session_id as unit_id
from moments
inner join sessions on moments.session_id = sessions.session_id
left join scores on moments.moment_id = scores.moment_id
