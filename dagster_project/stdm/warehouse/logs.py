"""The pipeline's own record as tables: its deliveries, their checks, and its present state."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from stdm.common import duck
from stdm.lake import freshness
from stdm.lake.manifest import Delivery, Source
from stdm.lake.store import Lake
from stdm.metrics import budget

STATE_TABLES = ("log_status", "log_deliveries", "log_checks", "fct_incidents")
"""No marts: these are published even when a run is refused or fails."""

_COMMON = {"delivery": "bigint", "landed_at": "timestamp", "status": "varchar"}
_COLUMNS = {
    "log_deliveries": _COMMON
    | {"source_table": "varchar", "newest_row_at": "timestamp"}
    | dict.fromkeys(["file_count", "row_count", "new_row_count", "set_aside_count"], "bigint"),
    "log_checks": _COMMON
    | dict.fromkeys(["rule", "source_table", "source_column", "verdict", "message"], "varchar")
    | dict.fromkeys(["odd_row_count", "row_count"], "bigint"),
}
_OPEN = "status in ('pending', 'passed', 'held')"
_STATUS = {
    "recorded_at": "timestamp",
    "run_started_at": "timestamp",
    "run_outcome": "varchar",
    "newest_row_at": "timestamp",
    "newest_date": "date",
    "stale_at": "timestamp",
    "credit_period": "varchar",
    **dict.fromkeys(["live_credits", "test_credits", "total_credits", "cost_usd"], "double"),
    "credit_outlook": "varchar",
}


class RunStatus(NamedTuple):
    """Of the last whole run. Both are None before the first."""

    started_at: datetime | None
    outcome: str | None


def record(con: duck.Connection, lake: Lake) -> None:
    """Add the deliveries that are new, or that were still open at the last build."""
    for table, columns in _COLUMNS.items():
        declared = ", ".join(f'"{name}" {sql_type}' for name, sql_type in columns.items())
        con.execute(f"create table if not exists {table} ({declared})")
        con.execute(f"delete from {table} where {_OPEN}")
    logged = set(duck.values(con, "select distinct delivery from log_deliveries"))
    numbers = range(1, lake.manifest.delivery_count + 1)
    deliveries = [each for n in numbers if n not in logged and (each := lake.delivery(n))]
    for table, rows in (("log_deliveries", _tables), ("log_checks", _checks)):
        found = [_common(delivery) | row for delivery in deliveries for row in rows(delivery)]
        con.execute(f"insert into {table} {duck.rows_query(found, _COLUMNS[table])}")


def record_status(
    con: duck.Connection, lake: Lake, now: datetime, run: RunStatus, *, has_new_marts: bool
) -> None:
    """The one row of `log_status`. Its freshness is that of the marts, which can lag the lake."""
    row: dict[str, Any] = {
        "recorded_at": now,
        "run_started_at": run.started_at,
        "run_outcome": run.outcome,
    }
    if has_new_marts or "log_status" not in duck.values(con, "show tables"):
        row |= _freshness(lake, now)
        if has_new_marts and row["newest_date"]:
            limit = lake.home.settings.cost.monthly_credit_budget
            row |= budget.outlook(con, row["newest_date"], limit).columns
    else:
        row = duck.records(con, "from log_status")[0] | row
    con.execute(f"create or replace table log_status as {duck.rows_query([row], _STATUS)}")


def _freshness(lake: Lake, now: datetime) -> dict[str, Any]:
    """Of the core table that is furthest behind. Trace files alone never go stale."""
    settings, tables = lake.home.settings, freshness.by_table(lake, now)
    fed = min((each.newest for each in tables if each.is_watched and each.newest), default=None)
    newest = fed or max((each.newest for each in tables if each.newest), default=None)
    return {
        "newest_row_at": newest,
        "newest_date": newest and newest.astimezone(ZoneInfo(settings.time_zone)).date(),
        "stale_at": fed and fed + timedelta(hours=settings.stale_after_hours),
    }


def _common(delivery: Delivery) -> dict[str, Any]:
    return {"delivery": delivery.number, "landed_at": delivery.landed_at, "status": delivery.status}


def _tables(delivery: Delivery) -> Iterator[dict[str, Any]]:
    """A delivery that brought nothing has one row, with no table."""
    by_table: dict[str | None, list[Source]] = defaultdict(list)
    for source in delivery.sources:
        if not source.skipped:
            by_table[source.table].append(source)
    for table, sources in by_table.items() or [(None, [])]:
        yield {
            "source_table": table,
            "newest_row_at": max((s.newest for s in sources if s.newest), default=None),
            "file_count": len(sources),
            "row_count": sum(source.rows for source in sources),
            "new_row_count": sum(source.new_rows for source in sources),
            "set_aside_count": sum(source.set_aside for source in sources),
        }


def _checks(delivery: Delivery) -> Iterator[dict[str, Any]]:
    for check in delivery.checks:
        yield {
            "rule": check.rule,
            "source_table": check.table,
            "source_column": check.column,
            "verdict": check.verdict,
            "message": check.message or None,
            "odd_row_count": check.odd_rows,
            "row_count": check.rows,
        }
