"""On which days the org's messages and steps have arrived, from the lake's manifest alone.

A session that nobody spoke in has few of either or none. Only on such a day does that mean "none"
and not "unknown".
"""

from stdm.catalog import TABLES
from stdm.lake.manifest import UNDATED
from stdm.lake.store import Lake
from stdm.wording import some_days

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
