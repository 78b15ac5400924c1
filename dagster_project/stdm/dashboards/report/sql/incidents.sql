-- Incidents that are open or that touch the trends. One with no agent is the pipeline's own.
with

incidents as (
    select
        *,
        timezone(getvariable('zone'), timezone('UTC', first_at)) as began_at,
        timezone(getvariable('zone'), timezone('UTC', last_at)) as seen_at
    from fct_incidents
)

select distinct
    view, incident_id, agent_name, rules, summary, cause, status, began_at,
    began_at::date as first_day,
    seen_at::date as last_day
from incidents
inner join views on agent_name = view_agent or agent_name is null
-- Alerts leave test traffic out.
where (agent_name is null or not getvariable('is_test'))
    and (status = 'open' or last_day >= getvariable('before'))
    and (first_day <= getvariable('last') or (status = 'open' and not getvariable('is_dated')))
qualify dense_rank() over (
    partition by view order by status = 'open' desc, began_at desc, incident_id
) <= getvariable('most_rows')
order by began_at, incident_id
