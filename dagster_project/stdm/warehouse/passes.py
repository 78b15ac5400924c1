"""Splitting a large build into passes, so that its memory does not grow with its size.

A pass is built as if its days had just been delivered. Any order of deliveries ends in the same
tables, so the split changes nothing but the cost.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from stdm.catalog import TABLES
from stdm.lake.manifest import UNDATED, Part
from stdm.lake.store import Lake

ROWS_PER_MB = 4000
"""What a pass can join without spilling much, for each MB that DuckDB may use."""


@dataclass(frozen=True)
class Pass:
    built: list[Part]
    new: list[Part]
    is_last: bool
    published_batch: int
    """The last batch that was built before this build's first pass."""


def passes(lake: Lake, built_batch: int) -> Iterator[Pass]:
    """At least one, even with nothing new. A day is never split."""
    parts = [part for table in TABLES.values() for part in lake.parts(table)]
    built = [part for part in parts if part.batch <= built_batch]
    waiting = sorted((part for part in parts if part.batch > built_batch), key=_place)
    room = ROWS_PER_MB * lake.home.settings.memory_mb
    new: list[Part] = []
    for _, group in groupby(waiting, key=_place):
        day = list(group)
        rows = sum(part.rows for part in new)
        # The few rows that spill over a midnight are not worth a pass of their own.
        if rows + sum(part.rows for part in day) > room and rows > room / 4:
            yield Pass(built, new, is_last=False, published_batch=built_batch)
            built, new = built + new, []
        new += day
    yield Pass(built, new, is_last=True, published_batch=built_batch)


def _place(part: Part) -> str:
    """Lookup tables and undated rows go in the first pass, because any day can refer to them."""
    return "" if part.day == UNDATED or TABLES[part.table].is_lookup else part.day
