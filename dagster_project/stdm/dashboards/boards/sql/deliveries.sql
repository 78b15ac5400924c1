-- One row per delivery and source table.
select
    cast(landed_at as date) as metric_date,
    delivery,
    landed_at,
    status,
    source_table,
    newest_row_at,
    (extract(epoch from landed_at) - extract(epoch from newest_row_at)) / 3600.0 as lag_hours,
    row_count,
    new_row_count,
    set_aside_count
from {log_deliveries}
