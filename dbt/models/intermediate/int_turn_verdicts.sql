-- One row per turn with a rated step: its last verdict of each kind.
{% set checks = ['adherence', 'task_resolution', 'groundedness'] %}
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

-- The audit data rates the step that wrote a reply, and a later step's output repeats the verdict.
-- So where a turn has both, the audit data's comes last and is the only one counted.
rated as (
    select
        turn_id,
        {{ checks | join(', ') }},
        verdict_source = 'audit' as is_audit,
        row_number() over (
            partition by turn_id
            order by verdict_source desc, started_at asc nulls first, step_id asc
        ) as place
    from steps
    where turn_id is not null and verdict_source is not null
)

select
    turn_id,
    {% for check in checks %}
        max_by({{ check }}, place) filter (where {{ check }} is not null) as {{ check }},
    {% endfor %}
    coalesce(nullif(count(adherence) filter (where is_audit), 0), count(adherence))
        as adherence_rated_count,
    case
        when count(adherence) filter (where is_audit) > 0
            then count(*) filter (where is_audit and adherence = 'high')
        else count(*) filter (where adherence = 'high')
    end as high_adherence_count
from rated
group by turn_id
