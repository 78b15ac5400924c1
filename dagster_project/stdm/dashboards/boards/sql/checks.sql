-- One row per result of a check.
select
    cast(landed_at as date) as metric_date,
    landed_at,
    verdict,
    case verdict when 'blocked' then 1 when 'warned' then 2 when 'not checked' then 3 else 4 end
        as place,
    case when verdict = 'passed' then 'all others' else rule end as rule_name,
    case when verdict = 'passed' then 'Nothing to fix.' else message end as message
from {log_checks}
