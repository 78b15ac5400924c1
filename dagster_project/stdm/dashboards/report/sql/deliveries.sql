-- What each source table brought in the last two weeks of deliveries, and how fresh it is.
with

deliveries as (
    select
        *,
        status = 'admitted' as is_admitted,
        landed_at > max(landed_at) over () - interval 14 days as is_recent
    from log_deliveries
)

select
    source_table as name,
    coalesce(sum(new_row_count) filter (is_admitted and is_recent), 0) as admitted,
    coalesce(sum(row_count) filter (status = 'held'), 0) as held,
    coalesce(sum(set_aside_count) filter (is_recent), 0) as set_aside,
    epoch_ms(getvariable('as_of')) - epoch_ms(max(newest_row_at) filter (is_admitted)) as lag_ms
from deliveries
where source_table is not null
group by source_table
order by admitted desc, name
