-- The actions that failed most often.
select
    view,
    coalesce(action_name, '(no name)') as name,
    sum(error_count) as failures,
    sum(action_count) as runs,
    failures / runs as error_rate
from shown('agg_action_daily', metric_date)
group by view, action_name
having failures > 0
qualify row_number() over (partition by view order by failures desc, name) <= getvariable('most_rows')
order by failures desc, name
