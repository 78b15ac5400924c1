-- One row per headline measure and session or turn, in the two weeks up to the newest session.
-- Weeks are counted in hours from that moment, so that an unfinished day does not read as a drop.
with

newest as (
    select coalesce(max(case when not is_test then started_at end), max(started_at)) as started_at
    from {fct_sessions}
),

measures (place, measure) as (
    values
    (1, 'Sessions'),
    (2, 'Engagement rate, percent'),
    (3, 'Escalation rate, percent'),
    (4, 'Deflection rate, percent'),
    (5, 'Error rate, percent'),
    (6, 'p95 TTFR, seconds')
),

observations as (
    select
        agent_name, agent_version, channel, is_test, started_at, place, measure,
        case place
            when 1 then 1
            when 2 then 100 * cast(is_engaged as integer)
            when 3 then 100 * cast(is_escalated as integer)
            when 4 then 100 * cast(is_deflected as integer)
        end as part,
        case when place = 2 or (place > 2 and is_engaged) then 1 end as whole,
        cast(null as bigint) as ttfr_ms
    from {fct_sessions}
    inner join measures on place <= 4
    where started_at > (select started_at - interval '14' day from newest)
    union all
    select
        agent_name, agent_version, channel, is_test, started_at, place, measure,
        case when error_count > 0 then 100 else 0 end,
        1,
        case when place = 6 then ttfr_ms end
    from {fct_turns}
    inner join measures on place > 4
    where started_at > (select started_at - interval '14' day from newest)
)

select
    agent_name,
    agent_version,
    channel,
    case when is_test then 'Test' else 'Live' end as traffic,
    started_at > (select started_at - interval '7' day from newest) as is_latest,
    place,
    measure,
    part,
    whole,
    ttfr_ms
from observations
