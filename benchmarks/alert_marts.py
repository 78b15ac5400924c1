"""The mart columns that detection reads, filled from the generator's plans without dbt."""

from datetime import datetime

import pyarrow as pa

from stdm.common import duck
from stdm.metrics import METRICS, Filter, select
from stdm.sample import Recipe, traffic
from stdm.sample.audit.calls import plan_calls
from stdm.sample.sessions import plan_session
from stdm.sample.truth import truth_of

_FACTS = """
create or replace table fct_turns as
select *, cast(started_at as date) as turn_date from turns;

create or replace table fct_sessions as
select *, cast(started_at as date) as session_date, 'any' as end_reason from sessions;

create or replace view fct_errors as
select *, turn_date as error_date from fct_turns where error_count > 0;
"""
_STORED = {
    "sessions": ("session_count", "escalation_rate", "escalation_known_session_count"),
    "turns": (
        *("answered_turn_count", "ttfr_p50_ms", "ttfr_p90_ms", "ttfr_p95_ms", "ttfr_p99_ms"),
        *("tokens_per_turn", "token_counted_turn_count"),
    ),
}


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
                name: getattr(truth.session, name)
                for name in ("is_engaged", "is_escalated", "error_count")
            }
            sessions.append(common | outcome | {"started_at": _naive(truth.session.started_at)})
            for turn, told in zip(plan.turns, truth.turns, strict=True):
                failure = next((step.failure for step in turn.steps if step.failure), None)
                calls = plan_calls(plan, turn) if told.is_user_turn else []
                names = ("topic", "ttfr_ms", "error_count")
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
    for table, grain in (("agg_agent_hourly", "hour"), ("agg_agent_daily", "day")):
        key = {"agent_name": "agent_name", "metric_hour": f"date_trunc('{grain}', started_at)"}
        sessions, turns = (
            select([METRICS[name] for name in names], Filter(), key) for names in _STORED.values()
        )
        con.execute(f"""
            create or replace table {table} as
            select *, false as is_test, cast(metric_hour as date) as metric_date
            from ({sessions}) full join ({turns}) using (agent_name, metric_hour)""")


def _naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None)
