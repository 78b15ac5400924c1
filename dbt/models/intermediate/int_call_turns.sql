-- One row per request that a step points at or a turn spans. Apart from fct_llm_calls, because one
-- query with the joins of both runs out of memory on a large first load.
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

generations as (
    {{ generation_requests() }}
),

candidates as (
    select
        steps.unit_id,
        coalesce(steps.request_id, generations.request_id) as request_id,
        steps.turn_id,
        case when steps.request_id is not null then 1 else 2 end as preference,
        null as turn_started_at,
        case when steps.step_type = 'LLM_STEP' then 1 else 0 end as llm_step_count
    from steps
    left join generations
        on steps.generation_id = generations.generation_id and steps.unit_id = generations.unit_id
    where coalesce(steps.request_id, generations.request_id) is not null
    union all
    select
        requests.unit_id,
        requests.request_id,
        turns.interaction_id as turn_id,
        3 as preference,
        turns.started_at as turn_started_at,
        null as llm_step_count
    from {{ source('lake', 'requests') }} as requests
    inner join {{ ref('int_interactions') }} as turns
        on
            requests.session_id = turns.session_id
            and requests.logged_at between turns.started_at and turns.ended_at
    where turns.interaction_type = 'TURN'
),

-- Several steps can point at one request, and trust checks can run on into the next turn.
ranked as (
    select
        unit_id,
        request_id,
        turn_id,
        sum(llm_step_count) over (partition by unit_id, request_id) as llm_step_count,
        row_number() over (
            partition by unit_id, request_id
            order by turn_id is null asc, preference asc, turn_started_at desc, turn_id asc
        ) as choice
    from candidates
)

select request_id, turn_id, cast(llm_step_count as bigint) as llm_step_count, unit_id
from ranked
where choice = 1
