-- One row per date, agent, kind of traffic and topic. Turns with no topic have a row of their own.
with

turns as ({{ touched_rows(ref('fct_turns'), by='date') }})

select
    turn_date as metric_date,
    agent_name,
    is_test,
    topic,
    {{ topic_metrics_of_turns() }}
from turns
group by turn_date, agent_name, is_test, topic
