-- Answered turns by how long the user waited. Each band includes its upper edge.
with

bands as (
    select view, histogram(ttfr_ms, [1000, 2000, 3000, 5000, 10000, 20000]) as counts
    from shown('fct_turns', turn_date)
    where ttfr_ms is not null
    group by view
)

select
    view,
    unnest(['≤ 1', '1-2', '2-3', '3-5', '5-10', '10-20', '> 20']) as name,
    coalesce(unnest(map_values(counts)), 0) as value
from bands
