-- One row per generation or request that the trust layer's detectors looked at.
with

qualities as (select * from {{ source('lake', 'content_qualities') }}),

-- Some detectors report on a generation directly, and others through a quality row.
results as (
    select
        categories.unit_id,
        coalesce(qualities.parent_id, categories.parent_id) as subject_id,
        upper(qualities.content_type) as content_type,
        lower(replace(categories.detector, '_', '')) as detector,
        lower(categories.category) as category,
        {{ exact('categories.score') }} as score
    from {{ source('lake', 'content_categories') }} as categories
    left join qualities
        on categories.parent_id = qualities.quality_id and categories.unit_id = qualities.unit_id
),

-- Only for safety_score is high good. Nobody documents which way a numbered category runs.
rated as (
    select
        *,
        case
            when not coalesce(detector = 'toxicity' and content_type = 'OUTPUT', false) then null
            when category in ('safety_score', 'safetyscore') then 1 - score
            when try_cast(category as integer) is null then score
        end as harm
    from results
)

select
    subject_id,
    -- In both vocabularies the favourable verdict sorts first, so it loses a conflict.
    max(category) filter (
        where detector = 'instructionadherence' and category in ('high', 'low', 'uncertain')
    ) as adherence,
    max(category) filter (
        where
        detector = 'taskresolution'
        and category in ('fully_resolved', 'partially_resolved', 'unresolved')
    ) as task_resolution,
    -- A text is as toxic as its worst category: in a mean, the harmless ones would hide it.
    least(count(harm), 1) as toxicity_score_count,
    max(harm) as toxicity,
    count(*) filter (where detector = 'pii' and coalesce(score, 1) > 0) > 0 as has_pii,
    count(*) filter (
        where detector = 'promptdefense' and category = 'ispromptattackdetected' and score > 0
    ) > 0 as has_prompt_attack,
    unit_id
from rated
where subject_id is not null
group by unit_id, subject_id
