models:
  - name: dim_dates
    description: >-
      One row per date from the first activity to the last. A month with no activity is left out.
    data_tests:
      - grain:
          name: dim_dates_grain
          arguments:
            columns: [metric_date]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: week_start_date
        description: The Monday of its week.
      - name: month_start_date
        description: The first day of its month.
      - name: day_of_week
        description: 1 for Monday to 7 for Sunday.
      - name: is_weekend
        description: Whether it is a Saturday or a Sunday.

unit_tests:
  - name: calendar_fills_quiet_days
    model: dim_dates
    given:
      - input: ref('agg_agent_daily')
        rows: [{metric_date: 2026-02-27}, {metric_date: 2026-03-02}]
    expect:
      rows:
        - {metric_date: 2026-02-27, week_start_date: 2026-02-23, day_of_week: 5, is_weekend: false}
        - {metric_date: 2026-02-28, week_start_date: 2026-02-23, day_of_week: 6, is_weekend: true}
        - {metric_date: 2026-03-01, week_start_date: 2026-02-23, day_of_week: 7, is_weekend: true}
        - {metric_date: 2026-03-02, week_start_date: 2026-03-02, day_of_week: 1, is_weekend: false}
