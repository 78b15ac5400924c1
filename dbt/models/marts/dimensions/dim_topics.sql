-- One row per topic of an agent.
with

topic_days as (select * from {{ ref('agg_topic_daily') }})

select
    agent_name,
    topic,
    min(metric_date) as first_seen_date,
    max(metric_date) as last_seen_date,
    {{ total('turn_count') }} as turn_count
from topic_days
where topic is not null
group by agent_name, topic
