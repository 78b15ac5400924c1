-- The busiest topics.
select
    view,
    topic as name,
    sum(turn_count) as turns,
    sum(error_turn_count) / nullif(turns, 0) as error_rate
from shown('agg_topic_daily', metric_date)
where topic is not null
group by view, topic
qualify row_number() over (partition by view order by turns desc, name) <= getvariable('most_rows')
order by turns desc, name
