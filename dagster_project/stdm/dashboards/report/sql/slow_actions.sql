-- The actions with the highest p95.
with

actions as (
    select view, step_name, count(*) as runs, quantile_cont(duration_ms, [0.5, 0.95]) as duration
    from shown('fct_steps', step_date)
    where step_type = 'ACTION_STEP' and duration_ms is not null
    group by view, step_name
)

select view, coalesce(step_name, '(no name)') as name, runs, duration[1] as p50_ms, duration[2] as p95_ms
from actions
qualify row_number() over (partition by view order by p95_ms desc, name) <= getvariable('most_rows')
order by p95_ms desc, name
