"""How recent each table's rows are, and which days lack them, from the manifest alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from stdm.catalog import TABLES, Table
from stdm.common.wording import some_days
from stdm.lake import impossible_times
from stdm.lake.manifest import UNDATED
from stdm.lake.store import Lake, newest_of


@dataclass(frozen=True)
class Freshness:
    table: Table
    stored_rows: int
    newest: datetime | None
    is_watched: bool
    is_stale: bool


def by_table(lake: Lake, now: datetime) -> list[Freshness]:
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


UNKNOWN_WITHOUT = {
    "messages": "engagement, outcomes and TTFR",
    "steps": "errors, escalations and estimated credits",
}


def days_with(lake: Lake, table: str) -> set[str]:
    """UTC days. A trace file says nothing of the org's feed."""
    return {part.day for part in lake.parts(TABLES[table]) if not part.is_traced} - {UNDATED}


def gaps(lake: Lake, *, after_batch: int = 0) -> dict[str, str]:
    """For each table that a day of turns is without, what that leaves unknown."""
    turns = lake.parts(TABLES["interactions"])
    active = days_with(lake, "interactions") & {p.day for p in turns if p.batch > after_batch}
    return {
        name: f"no {name} ({TABLES[name].label}) for {some_days(days)}, so {unknown} are unknown."
        for name, unknown in UNKNOWN_WITHOUT.items()
        if (days := active - days_with(lake, name))
    }
