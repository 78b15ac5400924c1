-- One row per turn.
select
    turn_date as metric_date,
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    coalesce(topic, '(no topic)') as topic,
    -- A chart can tell only so many colours apart.
    case
        when topic in (
            select topic from {dim_topics} group by topic order by sum(turn_count) desc, topic limit 7
        ) then topic
        else '(other)'
    end as leading_topic,
    is_user_turn,
    error_count,
    ttfr_ms,
    case
        when ttfr_ms < 1000 then '0-1 s'
        when ttfr_ms < 2000 then '1-2 s'
        when ttfr_ms < 3000 then '2-3 s'
        when ttfr_ms < 4000 then '3-4 s'
        when ttfr_ms < 6000 then '4-6 s'
        when ttfr_ms < 10000 then '6-10 s'
        when ttfr_ms < 20000 then '10-20 s'
        when ttfr_ms >= 20000 then '20+ s'
    end as ttfr_band,
    duration_ms,
    wait_llm_ms,
    wait_action_ms,
    wait_routing_ms,
    wait_other_ms,
    coalesce(adherence, 'not rated') as adherence,
    adherence_rated_count,
    high_adherence_count,
    coalesce(replace(groundedness, '_', ' '), 'not rated') as groundedness,
    coalesce(feedback, 'not rated') as feedback
from {fct_turns}
