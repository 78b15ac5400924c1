"""Agents A and B, each with 25 sessions an hour of one turn, for 70 days."""

from datetime import UTC, datetime, timedelta

from benchmarks import alert_marts
from stdm.alerts.review import review
from stdm.common import duck
from stdm.home.settings import Alerts, Settings

START = datetime(2026, 8, 3, tzinfo=UTC)


def at(day, hour=0):
    return START + timedelta(days=day, hours=hour)


def org():
    with duck.connect() as con:
        con.execute("""
            create table turns as
            select
                's' || n as session_id, 't' || n as turn_id, if(n % 2, 'B', 'A') as agent_name,
                false as is_test, n % 50 // 2 as seat, n // 50 % 24 as hour, n // 1200 as day,
                timestamp '2026-08-03' + n * interval 72 second as started_at,
                if(seat < 10, 'Billing', 'Orders') as topic, 'v1' as agent_version,
                'Web' as channel, (seat = 24)::int as error_count, 'old' as error_pattern,
                1000 + 40 * seat + 9 * hour as ttfr_ms, 4000 + day as total_tokens,
                true as is_engaged, seat % 10 = 0 as is_escalated
            from range(70 * 1200) as t(n);
            create view sessions as from turns;
            create view fct_steps as
            select
                *, turn_id as step_id, started_at::date as step_date, 'ACTION_STEP' as step_type,
                'Get_' || topic as step_name, error_count > 0 as is_error, ttfr_ms as duration_ms
            from turns;
            create view fct_llm_calls as
            select *, started_at as called_at, started_at::date as call_date, 'small' as model
            from turns""")
        yield con


def reviewed(con, ledger, now, **alerts):
    alert_marts.fill(con)
    con.execute("""
        create or replace view fct_errors as
        select *, step_date as error_date from fct_steps where is_error""")
    settings = Settings(alerts=Alerts(**alerts))
    return review(con, ledger, settings, now, is_backfill=False)
