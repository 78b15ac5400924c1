-- One row per delivery and source table.
select
    cast(landed_at as date) as metric_date,
    delivery,
    landed_at,
    status,
    source_table,
    newest_row_at,
    24 * extract(day from landed_at - newest_row_at)
    + extract(hour from landed_at - newest_row_at)
    + extract(minute from landed_at - newest_row_at) / 60e0
    + floor(extract(second from landed_at - newest_row_at)) / 3600e0 as lag_hours,
    row_count,
    new_row_count,
    set_aside_count
from {log_deliveries}
