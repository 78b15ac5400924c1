"""Counts that describe a delivery, from one pass over each file's text-free columns."""

from dataclasses import dataclass

from stdm import duck
from stdm.catalog import TABLES, Column, Kind, Table
from stdm.lake import schema
from stdm.lake.manifest import ASIDE, Delivery, Source
from stdm.lake.store import Lake


@dataclass(frozen=True)
class ColumnProfile:
    """One catalog column of one file."""

    source: Source
    table: Table
    column: Column
    rows: int
    """Readable rows."""
    expected: int
    """Rows that ought to have a value."""
    filled: int
    nulls: int
    """Cells with nothing at all in them, not even NOT_SET."""
    unreadable: int
    first_unreadable_row: int | None
    backwards: int
    """Rows in which this column, an end, is before the start."""

    @property
    def is_present(self) -> bool:
        return self.column.name in self.source.headers

    @property
    def header(self) -> str:
        """The column as the user knows it."""
        in_layer = self.column.name_in(self.source.layer) or self.column.dmo
        return self.source.headers.get(self.column.name, in_layer)


# Where a column is rightly empty on a whole class of rows, the number of the other rows.
_EXPECTED = {
    # The welcome turn of each session has no topic.
    ("interactions", "topic"): "count(*) filter (upper(interaction_type) = 'TURN') - "
    "count(distinct session_id) filter (upper(interaction_type) = 'TURN')",
    # The sender's role can stand in for the type.
    ("messages", "message_type"): "count(*) - count(nullif(participant_id, 'NOT_SET'))",
    ("steps", "error"): "0",
}


def profile(con: duck.Connection, lake: Lake, delivery: Delivery) -> list[ColumnProfile]:
    landed = (source for source in delivery.sources if source.headers and not source.refusal)
    return [column for source in landed for column in _profile_source(con, lake, source)]


def _profile_source(con: duck.Connection, lake: Lake, source: Source) -> list[ColumnProfile]:
    table = TABLES[source.table or ""]
    readable = lake.scan(table, [part for part in source.parts if part.day != ASIDE])
    counts = con.execute(
        f"select {', '.join(_counts(table, column) for column in table.columns)} from {readable}"
    ).fetchall()[0]
    aside = lake.scan(table, [part for part in source.parts if part.day == ASIDE])
    bad = con.execute(f"select _bad_column, count(*), min(_row) from {aside} group by all")
    unreadable = {name: (rows, first) for name, rows, first in bad.fetchall()}
    return [
        ColumnProfile(
            source,
            table,
            column,
            unreadable=unreadable.get(column.name, (0, None))[0],
            first_unreadable_row=unreadable.get(column.name, (0, None))[1],
            **measured,
        )
        for column, measured in zip(table.columns, counts, strict=True)
    ]


def _counts(table: Table, column: Column) -> str:
    stored = f"{column.name}_bytes" if column.kind is Kind.TEXT else f'"{column.name}"'
    is_end = column.name == "ended_at" and "started_at" in table
    backwards = f"({schema.clean(column)}) < started_at" if is_end else "false"
    return f"""{{
        rows: count(*),
        expected: {_EXPECTED.get((table.name, column.name), "count(*)")},
        filled: count(*) filter ({schema.is_filled(column)}),
        nulls: count(*) - count({stored}),
        backwards: count(*) filter ({backwards})
    }}"""
