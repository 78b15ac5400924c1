-- The commonest error patterns, each with a session from the last day on which it was seen.
select
    view,
    coalesce(error_pattern, '(no message)') as name,
    sum(error_count) as failures,
    max(metric_date) as last_seen,
    arg_max(example_session_id, (metric_date, example_session_id)) as session_id
from shown('agg_error_daily', metric_date)
group by view, error_pattern
qualify row_number() over (partition by view order by failures desc, name) <= getvariable('most_rows')
order by failures desc, name
