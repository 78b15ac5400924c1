-- The busiest agents.
select
    view,
    coalesce(agent_name, '(no agent)') as name,
    sum(session_count) as sessions,
    sum(escalated_session_count) / nullif(sum(engaged_session_count), 0) as escalation_rate,
    sum(error_turn_count) / nullif(sum(turn_count), 0) as error_rate
from shown('agg_agent_daily', metric_date)
group by view, agent_name
having sum(session_count) + sum(turn_count) > 0
qualify row_number() over (partition by view order by sessions desc, name) <= getvariable('most_rows')
order by sessions desc, name
