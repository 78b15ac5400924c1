"""What the rules would have found. Nothing is stored or sent."""

import csv
import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from stdm.alerts import mart
from stdm.alerts.detection import detect_series
from stdm.alerts.detection.rules import check_rules
from stdm.alerts.ledger import Ledger
from stdm.alerts.review import review
from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.warehouse import reader

SERIES_COLUMNS = ("first_at", "last_at", "peak")


def of_home(home: Home, now: datetime) -> list[dict[str, Any]]:
    check_rules(home)
    ledger = Ledger()
    with reader.marts(home) as con:
        review(con, ledger, home.settings, now, is_backfill=True)
    return mart.rows(ledger, now)


def of_file(path: Path) -> list[dict[str, Any]]:
    points = read(path)
    return [
        {
            "first_at": first,
            "last_at": last,
            "peak": max(v for at, v in points.items() if first <= at <= last),
        }
        for first, last in detect_series(points.keys(), points.values())
    ]


def read(path: Path) -> dict[datetime, float]:
    """In order of time. Blank values are left out, and a repeated time keeps its last."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file. Give a CSV file of timestamp,value.")
    points = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, restval="")
        try:
            rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
            if not {"timestamp", "value"} <= set(rows.fieldnames):
                raise UsageError(f"{path} needs a first line that names timestamp and value.")
            for row in rows:
                if row["value"].strip() and math.isfinite(value := float(row["value"])):
                    points[_time(row["timestamp"])] = value
        except (ValueError, csv.Error):
            raise UsageError(
                f"{path}, line {rows.line_num}: write a time and a number, as in "
                "2026-10-06T05:00:00Z,12.5"
            ) from None
    return dict(sorted(points.items()))


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text.strip()).replace(microsecond=0)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
