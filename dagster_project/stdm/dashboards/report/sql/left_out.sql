-- What no chart can show.
select
    (select count(*) from fct_sessions where session_date is null) as undated_sessions,
    (select coalesce(sum(row_count), 0) from fct_waiting_rows) as waiting_rows
