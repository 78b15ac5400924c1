"""What the renderers of these tables share."""

from collections.abc import Iterator

from stdm.catalog import TABLES
from stdm.sample.blanks import blank_row
from stdm.sample.plan import Turn
from stdm.sample.values import Row, to_time

Rows = Iterator[tuple[str, Row]]
"""Rows of several tables, each with its table's name."""


def row(table: str, at: int, **cells: object) -> tuple[str, Row]:
    """A row whose event time is `at`."""
    return table, {**blank_row(table), TABLES[table].time: to_time(at), **cells}


def group_id(turn: Turn) -> str:
    """All of a turn's calls share one generation group."""
    return f"{turn.id[-8:]}{turn.id[8:-8]}{turn.id[:8]}"
