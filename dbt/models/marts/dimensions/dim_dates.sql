-- One row per date from the first activity to the last, quiet days included.
with

active_dates as (select distinct metric_date from {{ ref('agg_agent_daily') }}),

-- Only months with activity are filled, so one stray year cannot add millions of rows.
months as (
    select distinct cast(date_trunc('month', metric_date) as date) as month_start_date
    from active_dates
),

day_offsets (day_offset) as (values ({{ range(31) | join('), (') }})),

calendar as (
    select
        months.month_start_date,
        cast(months.month_start_date + day_offsets.day_offset * interval '1' day as date)
            as metric_date
    from months
    cross join day_offsets
),

weeks as (
    select *, cast(date_trunc('week', metric_date) as date) as week_start_date
    from calendar
    where
        month(metric_date) = month(month_start_date)
        and metric_date >= (select min(active_dates.metric_date) from active_dates)
        and metric_date <= (select max(active_dates.metric_date) from active_dates)
)

select
    metric_date,
    week_start_date,
    month_start_date,
    date_diff('day', week_start_date, metric_date) + 1 as day_of_week,
    date_diff('day', week_start_date, metric_date) >= 5 as is_weekend
from weeks
