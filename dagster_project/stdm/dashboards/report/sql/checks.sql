-- What the guard objected to, in deliveries that are still held or are of the last two weeks.
select coalesce(message, rule) as name, verdict, max(landed_at)::date as last_seen
from log_checks
where verdict in ('warned', 'blocked')
    and (status = 'held' or landed_at > (select max(landed_at) from log_deliveries) - interval 14 days)
group by all
order by verdict, last_seen desc, name
limit getvariable('most_rows')
