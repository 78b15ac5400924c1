-- Sessions by their number of turns with a user message.
with

bands as (
    select view, histogram(user_turn_count, [0, 1, 2, 3, 4, 5, 9]) as counts
    from shown('fct_sessions', session_date)
    group by view
)

select
    view,
    unnest(['0', '1', '2', '3', '4', '5', '6-9', '10+']) as name,
    coalesce(unnest(map_values(counts)), 0) as value
from bands
