-- The models that used most tokens in sessions.
select
    view,
    coalesce(model, '(no name)') as name,
    sum(total_tokens) as tokens,
    sum(llm_call_count) as calls
from shown('agg_model_daily', metric_date)
where has_session
group by view, model
qualify row_number() over (partition by view order by tokens desc, name) <= getvariable('most_rows')
order by tokens desc, name
