-- One row per session that one of Salesforce's scorers has scored, with its latest scores.
with

scores as (select * from ({{ touched_rows(ref('fct_scores')) }}) as touched where not is_custom),

intents as (
    select
        scores.session_id,
        scores.label as intent,
        row_number() over (
            partition by scores.session_id
            order by moments.started_at asc nulls last, scores.moment_id asc
        ) as place
    from scores
    left join {{ source('lake', 'moments') }} as moments on scores.moment_id = moments.moment_id
    where scores.scorer = 'intent' and scores.label is not null
),

sessions as (
    select
        session_id,
        max(score) filter (where scorer = 'deflection') as deflection_score,
        max(label) filter (where scorer = 'abandonment') as abandonment,
        count(score) filter (where scorer = 'quality') as quality_score_count,
        sum({{ exact('score') }}) filter (where scorer = 'quality') as quality_sum
    from scores
    group by session_id
)

select
    sessions.session_id,
    sessions.deflection_score,
    case
        when sessions.deflection_score >= 4 then 'deflected'
        when sessions.abandonment = 'true' then 'abandoned'
        when sessions.abandonment in ('false', 'unsure') then 'ambiguous'
        when sessions.deflection_score is not null then 'undecided'
    end as scored_as,
    {{ mean('sessions.quality_sum', 'sessions.quality_score_count') }} as quality_score,
    sessions.quality_score_count,
    intents.intent
from sessions
left join intents on sessions.session_id = intents.session_id and intents.place = 1
