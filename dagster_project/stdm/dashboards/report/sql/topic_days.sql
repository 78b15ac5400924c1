-- Turns per day of the five busiest topics. The rest are added up, under no name.
with

days as (
    select view, metric_date, topic, turn_count
    from shown('agg_topic_daily', metric_date, since := getvariable('before'))
    where topic is not null
),

busiest as (
    select view, topic, row_number() over (partition by view order by sum(turn_count) desc, topic) as place
    from days
    group by view, topic
    qualify place <= 5
)

select days.view, metric_date as day, busiest.topic as name, sum(turn_count) as value
from days
left join busiest on days.view = busiest.view and days.topic = busiest.topic
group by days.view, day, name, place
order by place nulls last
