"""The few numbers that sum up a warehouse."""

from dataclasses import replace

from stdm.common import duck
from stdm.metrics.declarations import METRICS
from stdm.metrics.query import Filter, measure

_SHOWN = ("session_count", "turn_count", "error_rate", "escalation_rate", "ttfr_p95_ms")


def read(con: duck.Connection) -> dict[str, str]:
    """Over all dated live traffic, or over test traffic in a home that has no other."""
    spans = "select is_test, min(metric_date), max(metric_date) from agg_agent_daily group by 1"
    if not (found := con.execute(f"{spans} order by 1").fetchone()):
        return {"sessions": "0"}
    is_test, first, last = found
    where, sessions = Filter(period=(first, last), is_test=is_test), METRICS["session_count"]
    values = measure(con, [METRICS[name] for name in _SHOWN], where)
    on_last_date = measure(con, [sessions], replace(where, period=(last, last)))[sessions.name]
    return {METRICS[name].label: METRICS[name].written(values[name]) for name in _SHOWN} | {
        "dates": f"{first} to {last}",
        "sessions on the last date": sessions.written(on_last_date),
        "traffic": "test" if is_test else "live",
    }


def moves(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name} {before[name]} -> {value}"
        for name, value in after.items()
        if before.get(name, value) != value
    ]
