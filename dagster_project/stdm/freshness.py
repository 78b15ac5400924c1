"""How recent each table's rows are, from the lake's manifest alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from stdm.catalog import TABLES, Table
from stdm.lake import impossible_times
from stdm.lake.store import Lake, newest_of


@dataclass(frozen=True)
class Freshness:
    table: Table
    stored_rows: int
    newest: datetime | None
    is_watched: bool
    is_stale: bool


def freshness(lake: Lake, now: datetime) -> list[Freshness]:
    """Each core table, and each other that has rows. Only a core table can be stale."""
    limit = now - timedelta(hours=lake.home.settings.stale_after_hours)
    latest, tables = impossible_times.latest(now), []
    for table in TABLES.values():
        parts = lake.parts(table)
        # A trace file says nothing of the org's feed: it neither hides a dead one nor goes stale.
        fed = [part for part in parts if not part.is_traced]
        # A home of 0.1.0 can hold a time that cannot be true, until its next run.
        newest = newest_of(part for part in fed or parts if part.newest and part.newest <= latest)
        is_watched = table.is_core and bool(fed)
        is_stale = is_watched and newest is not None and newest < limit
        if parts or table.is_core:
            rows = sum(part.rows for part in parts)
            tables.append(Freshness(table, rows, newest, is_watched, is_stale))
    return tables
