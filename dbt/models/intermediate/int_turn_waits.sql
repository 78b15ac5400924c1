-- One row per turn with a step inside its TTFR: how much of that wait each kind of step covers.
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

waits as (select * from {{ ref('int_interaction_messages') }} where ttfr_ms is not null),

-- Milliseconds since the question, cut to the wait. In an overlap, the lower rank has the time.
spans as (
    select
        steps.turn_id,
        case
            when steps.step_type in ('ACTION_STEP', 'PLATFORM_ACTION_STEP') then 1
            when steps.step_type = 'LLM_STEP' then 2
            when steps.step_type in ('TOPIC_STEP', 'CLASSIFIER_STEP') then 3
        end as kind_rank,
        greatest(date_diff('millisecond', waits.asked_at, steps.started_at), 0) as from_ms,
        least(date_diff('millisecond', waits.asked_at, steps.ended_at), waits.ttfr_ms) as to_ms
    from steps
    inner join waits on steps.turn_id = waits.interaction_id and steps.unit_id = waits.unit_id
    where steps.duration_ms > 0
),

reaches as (
    select
        turn_id,
        {% for rank in [1, 2, 3] %}
            max(case when kind_rank <= {{ rank }} then to_ms else 0 end) over (
                partition by turn_id order by from_ms
                rows between unbounded preceding and 1 preceding
            ) as reach_{{ rank }}_ms,
        {% endfor %}
        kind_rank,
        from_ms,
        to_ms
    from spans
    where kind_rank is not null and from_ms < to_ms
),

-- Taken in order of start, a span adds only what lies beyond the reach of those before it.
covered as (
    select
        {% for rank in [1, 2, 3] %}
            sum(case
                when kind_rank > {{ rank }} then 0
                else greatest(to_ms - greatest(from_ms, coalesce(reach_{{ rank }}_ms, 0)), 0)
            end) as up_to_{{ rank }}_ms,
        {% endfor %}
        turn_id
    from reaches
    group by turn_id
)

select
    turn_id,
    cast(up_to_1_ms as bigint) as action_ms,
    cast(up_to_2_ms - up_to_1_ms as bigint) as llm_ms,
    cast(up_to_3_ms - up_to_2_ms as bigint) as routing_ms
from covered
