-- One row per turn with a detection or a rating in the audit data.
with

-- Most exports have neither table, and then no step or call need be read.
audited as (
    select unit_id from {{ ref('int_detections') }}
    union all
    select unit_id from {{ source('lake', 'feedback') }}
),

steps as (
    select * from ({{ touched_rows(ref('fct_steps')) }}) as touched
    where unit_id in (select audited.unit_id from audited)
),

calls as (
    select * from ({{ touched_rows(ref('fct_llm_calls')) }}) as touched
    where unit_id in (select audited.unit_id from audited)
),

generations as (
    {{ generation_requests() }}
),

-- Every id by which an audit row can name a turn, the surest kind first.
routes as (
    select unit_id, generation_id as audit_id, turn_id, 1 as preference
    from steps
    where generation_id is not null
    union all
    select calls.unit_id, generations.generation_id as audit_id, calls.turn_id, 2 as preference
    from generations
    inner join calls
        on generations.request_id = calls.request_id and generations.unit_id = calls.unit_id
    union all
    select unit_id, request_id as audit_id, turn_id, 2 as preference from calls
),

-- An id can have several routes, and must count in one turn only.
detections as (
    select
        detected.*,
        routes.turn_id,
        row_number() over (
            partition by detected.unit_id, detected.subject_id
            order by routes.preference, routes.turn_id
        ) as choice
    from {{ ref('int_detections') }} as detected
    inner join routes on detected.subject_id = routes.audit_id and detected.unit_id = routes.unit_id
    where routes.turn_id is not null
),

ratings as (
    select
        *,
        case
            when upper(coalesce(rating, action)) in ('GOOD', 'UP', 'THUMBS-UP') then 'good'
            when upper(coalesce(rating, action)) in ('BAD', 'DOWN', 'THUMBS-DOWN') then 'bad'
        end as feedback
    from {{ source('lake', 'feedback') }}
),

placed_ratings as (
    select
        ratings.unit_id,
        ratings.feedback_id,
        ratings.logged_at,
        ratings.feedback,
        coalesce(routes.turn_id, calls.turn_id) as turn_id,
        row_number() over (
            partition by ratings.feedback_id
            order by routes.preference nulls last, routes.turn_id, calls.turn_id nulls last
        ) as choice
    from ratings
    left join routes
        on
            ratings.generation_id = routes.audit_id
            and ratings.unit_id = routes.unit_id
            and routes.turn_id is not null
    left join calls on ratings.group_id = calls.group_id and ratings.unit_id = calls.unit_id
    where ratings.feedback is not null
),

turn_ratings as (
    select
        *,
        row_number() over (
            partition by unit_id, turn_id order by logged_at desc nulls last, feedback_id desc
        ) as recency
    from placed_ratings
    where choice = 1
),

entries as (
    select
        unit_id, turn_id, toxicity_score_count, toxicity, has_pii, has_prompt_attack,
        null as feedback
    from detections
    where choice = 1
    union all
    select
        unit_id, turn_id, null as toxicity_score_count, null as toxicity, null as has_pii,
        null as has_prompt_attack, feedback
    from turn_ratings
    where recency = 1
)

select
    turn_id,
    {{ total('toxicity_score_count') }} as toxicity_score_count,
    {{ mean('sum(toxicity)', 'sum(toxicity_score_count)') }} as toxicity,
    bool_or(has_pii) as has_pii,
    bool_or(has_prompt_attack) as has_prompt_attack,
    max(feedback) as feedback,
    unit_id
from entries
where turn_id is not null
group by unit_id, turn_id
