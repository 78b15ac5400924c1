"""The pipeline's own record as tables: what each delivery brought, and what the guard found."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from stdm.common import duck
from stdm.lake.manifest import Delivery, Source
from stdm.lake.store import Lake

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
