-- One row per session that one of Salesforce's scorers has scored, with its latest scores.
with

-- Each agent has its own copy of a standard scorer, which names the original as its source.
scorers as (
    select
        definition_id,
        regexp_extract(
            lower(coalesce(source_reference, '') || ' ' || coalesce(developer_name, '')),
            '(?:^| )(?:std_)?(deflection|abandonment|quality)_score',
            1
        ) as scorer
    from {{ source('lake', 'tag_definitions') }}
),

scores as (
    select
        given.session_id,
        scorers.scorer,
        lower(coalesce(tags.value, given.score)) as verdict,
        row_number() over (
            partition by
                given.session_id,
                scorers.scorer,
                case when scorers.scorer = 'quality' then given.moment_id end
            order by given.created_at desc nulls last, given.association_id desc
        ) as recency
    from {{ source('lake', 'tag_associations') }} as given
    inner join {{ source('lake', 'tags') }} as tags on given.tag_id = tags.tag_id
    inner join scorers on tags.definition_id = scorers.definition_id
    where given.session_id is not null and scorers.scorer <> ''
),

latest as (select *, {{ exact('verdict') }} as score from scores where recency = 1),

sessions as (
    select
        session_id,
        max(score) filter (where scorer = 'deflection') as deflection_score,
        max(verdict) filter (where scorer = 'abandonment') as abandonment,
        count(score) filter (where scorer = 'quality') as quality_score_count,
        sum(score) filter (where scorer = 'quality') as quality_sum
    from latest
    group by session_id
)

select
    session_id,
    cast(deflection_score as double) as deflection_score,
    case
        when deflection_score >= 4 then 'deflected'
        when abandonment = 'true' then 'abandoned'
        when abandonment in ('false', 'unsure') then 'ambiguous'
        when deflection_score is not null then 'undecided'
    end as scored_as,
    {{ mean('quality_sum', 'quality_score_count') }} as quality_score,
    quality_score_count
from sessions
