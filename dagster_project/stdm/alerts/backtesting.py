"""What the rules would have found. Nothing is stored or sent."""

from datetime import datetime
from pathlib import Path
from typing import Any

from stdm.alerts import mart, series_file
from stdm.alerts.detection import detect_series
from stdm.alerts.ledger import Ledger
from stdm.alerts.review import review
from stdm.home import Home
from stdm.warehouse import reader

SERIES_COLUMNS = ("first_at", "last_at", "peak")


def of_home(home: Home, now: datetime) -> list[dict[str, Any]]:
    ledger = Ledger()
    with reader.marts(home) as con:
        review(con, ledger, home.settings, now, is_backfill=True)
    return mart.rows(ledger, now)


def of_file(path: Path) -> list[dict[str, Any]]:
    points = series_file.read(path)
    return [
        {
            "first_at": first,
            "last_at": last,
            "peak": max(v for at, v in points.items() if first <= at <= last),
        }
        for first, last in detect_series(points.keys(), points.values())
    ]
