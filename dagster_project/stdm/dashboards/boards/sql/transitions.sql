-- One row per move between topics.
select
    transition_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    from_topic,
    to_topic
from {fct_topic_transitions}
