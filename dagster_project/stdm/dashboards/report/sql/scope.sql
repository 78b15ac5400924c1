-- A view is one choice of the agent filter: 0 is everything on the page, then the busiest agents.
create or replace temp table views as
with

agents as (
    select
        agent_name,
        row_number() over (order by agent_name is null, sum(session_count) desc, agent_name) as place
    from agg_agent_daily
    where is_test = getvariable('is_test')
        and metric_date between getvariable('before') and getvariable('last')
        and (getvariable('agent') is null or agent_name = getvariable('agent'))
    group by agent_name
)

select 0 as view, agent_name as view_agent from agents
union all
select place, agent_name from agents
where agent_name is not null and place <= getvariable('most_agents');

-- A mart's rows from a date to the period's end, once for each view that they belong to.
create or replace temp macro shown(mart, day, since := getvariable('first')) as table
select views.view, mart_rows.*
from query_table(mart) as mart_rows
inner join views on mart_rows.agent_name is not distinct from views.view_agent
where is_test = getvariable('is_test') and day between since and getvariable('last');
