-- The dates that each kind of traffic spans, live first.
select
    is_test,
    min(metric_date) as oldest,
    -- One row with a time in the future must not carry the window off.
    coalesce(max(metric_date) filter (metric_date <= getvariable('today')), max(metric_date)) as newest
from agg_agent_daily
where is_test is not null and (getvariable('agent') is null or agent_name = getvariable('agent'))
group by is_test
order by is_test
