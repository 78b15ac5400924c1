"""A few rows from the lake, with their text, without reading the days that do not hold them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from stdm.catalog import TABLES, Kind, Table
from stdm.common import duck
from stdm.lake import merging, schema
from stdm.lake.manifest import UNDATED
from stdm.lake.store import Lake
from stdm.warehouse.scope import UNIT_DAYS

Record = dict[str, Any]

# An earlier version of a row may have had another time, and still hold its only text.
_LEEWAY = timedelta(hours=1)


@dataclass
class Lookup:
    con: duck.Connection
    lake: Lake
    days: list[date]
    has_dropped_text: bool = False
    """Whether a row read so far has lost text to `keep_text_days`."""

    @classmethod
    def of_sessions(cls, con: duck.Connection, lake: Lake, *session_ids: str) -> "Lookup":
        days = f"select distinct day from {UNIT_DAYS} where {_is_among('unit_id', session_ids)}"
        return cls(con, lake, sorted(filter(None, duck.values(con, days))))

    def rows(
        self,
        name: str,
        columns: list[str],
        *,
        around: Iterable[datetime | None] = (),
        **matches: Iterable[str | None],
    ) -> list[Record]:
        """The rows with one of the given values in any column of `matches`, with clean values.

        `around` has their times, where those are known, so that most of a day can be skipped.
        """
        table = TABLES[name]
        days = {UNDATED, *map(date.isoformat, self.days)}
        parts = [part for part in self.lake.parts(table) if part.day in days]
        sizes = [f"{column}_bytes" for column in columns if table[column].kind is Kind.TEXT]
        names = list(dict.fromkeys([table.key, *columns, *sizes]))
        is_sought = " or ".join(_is_among(cell(table, c), values) for c, values in matches.items())
        # Merging reads its input several times, so the files are read once beforehand.
        self.con.execute(f"""
            create or replace temp table sought as
            select _key, _source, _row, {", ".join(map(duck.identifier, names))}
            from {self.lake.scan(table, parts)}
            where ({_is_around(table, around)}) and ({is_sought})""")
        if sizes and not self.has_dropped_text:
            is_lost = (f'{s} is not null and "{s.removesuffix("_bytes")}" is null' for s in sizes)
            lost = f"select count(*) from sought where {' or '.join(is_lost)}"
            self.has_dropped_text = bool(duck.scalar(self.con, lost))
        cells = ", ".join(f'{cell(table, column)} as "{column}"' for column in columns)
        latest = merging.latest(table, "sought", names)
        return duck.records(self.con, f"select {cells} from ({latest})")


def cell(table: Table, name: str) -> str:
    """A column as the marts would have it: our key, no quotes, and NULL for a placeholder."""
    if name == table.key:
        return schema.key(table)
    if table[name].kind is Kind.TEXT:
        return f'case when {schema.is_filled(table[name])} then "{name}" end'
    return schema.clean(table[name])


def _is_among(expression: str, values: Iterable[str | None]) -> str:
    """Values go in as literals, because binding a parameter makes DuckDB import pandas."""
    listed = ", ".join(duck.literal(value) for value in dict.fromkeys(values) if value)
    return f"({expression}) in ({listed})" if listed else "false"


def _is_around(table: Table, times: Iterable[datetime | None]) -> str:
    if not (known := [time for time in times if time]):
        return "true"
    first, last = duck.literal(min(known) - _LEEWAY), duck.literal(max(known) + _LEEWAY)
    time = table.time
    return f"{time} between {first} and {last} or {time} < '1971-01-01' or {time} is null"
