-- One row per agent. Read from the daily aggregate, so that its cost does not grow with traffic.
with

agent_days as (select * from {{ ref('agg_agent_daily') }})

select
    agent_name,
    min(metric_date) as first_seen_date,
    max(metric_date) as last_seen_date,
    {{ total('session_count') }} as session_count,
    {{ total('case when is_test then session_count end') }} as test_session_count,
    {{ total('turn_count') }} as turn_count
from agent_days
where agent_name is not null
group by agent_name
