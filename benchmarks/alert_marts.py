"""The mart columns that detection reads, filled from the generator's plans without dbt."""

from datetime import datetime

import pyarrow as pa

from stdm import duck
from stdm.sample import Recipe, traffic
from stdm.sample.audit.calls import plan_calls
from stdm.sample.sessions import plan_session
from stdm.sample.truth import truth_of

_FACTS = """
create or replace table fct_turns as
select *, cast(started_at as date) as turn_date from turns;

create or replace table fct_sessions as
select *, cast(started_at as date) as session_date from sessions;

create or replace view fct_errors as
select *, turn_date as error_date from fct_turns where error_count > 0;
"""
_AGGREGATE = """
create or replace table {table} as
select *, cast(metric_hour as date) as metric_date
from (
    select
        agent_name, is_test, date_trunc('{grain}', started_at) as metric_hour,
        count(*) as session_count, count_if(is_engaged) as engaged_session_count,
        count_if(is_escalated) / nullif(count_if(is_engaged), 0) as escalation_rate
    from fct_sessions group by all
) full join (
    select
        agent_name, is_test, date_trunc('{grain}', started_at) as metric_hour,
        count(ttfr_ms) as answered_turn_count,
        quantile_cont(ttfr_ms, 0.5) as ttfr_p50_ms, quantile_cont(ttfr_ms, 0.9) as ttfr_p90_ms,
        quantile_cont(ttfr_ms, 0.95) as ttfr_p95_ms, quantile_cont(ttfr_ms, 0.99) as ttfr_p99_ms
    from fct_turns group by all
) using (agent_name, is_test, metric_hour)
"""


def planned(recipe: Recipe) -> tuple[pa.Table, pa.Table]:
    """The recipe's live sessions, and their turns."""
    sessions, turns = [], []
    for day in traffic.days_of(recipe):
        for arrival in traffic.arrivals(recipe, day):
            plan = plan_session(recipe, arrival)
            if plan.is_test:
                continue
            truth = truth_of(plan, None, recipe.end)
            common = {"session_id": plan.id, "agent_name": plan.agent.name, "is_test": False}
            outcome = {
                name: getattr(truth.session, name) for name in ("is_engaged", "is_escalated")
            }
            sessions.append(common | outcome | {"started_at": _naive(truth.session.started_at)})
            for turn, told in zip(plan.turns, truth.turns, strict=True):
                failure = next((step.failure for step in turn.steps if step.failure), None)
                calls = plan_calls(plan, turn) if told.is_user_turn else []
                names = ("topic", "ttfr_ms", "is_user_turn", "step_count", "error_count")
                turns.append(
                    common
                    | {name: getattr(told, name) for name in names}
                    | {
                        "started_at": _naive(told.started_at),
                        "total_tokens": sum(call.total_tokens for call in calls),
                        # The generator's kinds of error differ in their first words.
                        "error_pattern": failure.message[:12] if failure else None,
                    }
                )
    return pa.Table.from_pylist(sessions), pa.Table.from_pylist(turns)


def fill(con: duck.Connection) -> None:
    """Make the marts from the connection's `sessions` and `turns`."""
    con.execute(_FACTS)
    con.execute(_AGGREGATE.format(table="agg_agent_hourly", grain="hour"))
    con.execute(_AGGREGATE.format(table="agg_agent_daily", grain="day"))


def _naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None)
