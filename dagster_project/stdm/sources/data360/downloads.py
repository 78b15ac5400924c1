"""The windows of a pull, each one table's UTC day, and the downloading of one."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

import msgspec

from stdm.catalog.recognise import Match
from stdm.catalog.tracing import ACTION_TYPES
from stdm.common import duck
from stdm.common.errors import DataRefusedError
from stdm.sources.data360 import retries
from stdm.sources.data360.client import Client, Download
from stdm.sources.data360.tables import DayCount, OrgTable, daily_counts, querying
from stdm.sources.extract import MAX_ROW_BYTES, Extract

# Filled in after a row first appears, which a row count alone would miss.
_FILLED_LATE = ("ended_at", "end_type")
_BLANK_CELLS = (b"null", b'""', b'"NOT_SET"')
_FETCHES = 3
_SECONDS_BETWEEN_FETCHES = 2

_split_cells = msgspec.json.Decoder(list[list[msgspec.Raw]]).decode


@dataclass(frozen=True)
class Window:
    source: OrgTable
    day: date | None
    """None for the rows that have no time."""
    until: datetime
    counts: DayCount
    """The org's counts for it. While they equal those received, it need not be pulled again."""

    @property
    def origin(self) -> str:
        return f"org:{self.source.table.name}/{self.day or 'undated'}"

    def condition(self) -> str:
        if self.day is None:
            return self.source.undated()
        start = midnight(self.day)
        return self.source.between(start, min(start + timedelta(days=1), self.until))


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def windows(client: Client, source: OrgTable, start: datetime, end: datetime) -> list[Window]:
    """Each day of the period that has rows, for the price of one query."""
    if source.table.time not in source.columns:
        raise DataRefusedError(
            f"Refused the pull: {source.name} has no {source.table[source.table.time].dmo}, so it "
            "cannot be pulled by day. Check its mapping with `stdm doctor`."
        )
    return [
        Window(source, day, end, counts)
        for day, counts in daily_counts(client, source, start, end, _FILLED_LATE).items()
    ]


def download(
    client: Client, window: Window, path: Path, *, with_prompts: bool
) -> tuple[Extract, DayCount]:
    """The window's rows, and their counts, which can fall short of the org's."""
    source = window.source
    cells = {header: duck.identifier(header) for header in source.headers}
    if not with_prompts:
        cells |= _without_prompts(source)
    headers = list(cells)
    positions = {column: headers.index(header) for column, header in source.columns.items()}
    sql = (
        f"SELECT {', '.join(cells.values())} FROM {duck.identifier(source.name)} "
        f"WHERE {window.condition()}"
    )
    for fetch in range(_FETCHES):
        retries.pause(fetch * _SECONDS_BETWEEN_FETCHES)
        with querying(source.name):
            got = client.download(sql, path)
        received = _count(got, path, {name: positions[name] for name in window.counts.filled})
        if received.covers(window.counts):
            break
    cell = "unescaped(cells[{}])" if got.is_escaped else "cells[{}]"
    columns = ", ".join(f"{cell.format(n + 1)} as c{n}" for n in range(len(cells)))
    pages = (
        f"read_json({duck.file_list([path])}, format = 'newline_delimited', records = false, "
        f"columns = {{page: 'varchar[][]'}}, maximum_object_size = {MAX_ROW_BYTES}, "
        "hive_partitioning = false)"
    )
    extract = Extract(
        Match(source.table, source.layer, positions),
        headers,
        f"select {columns} from (select unnest(page) as cells from {pages})",
        promised_rows=got.row_count,
    )
    return extract, received


def _count(got: Download, path: Path, positions: dict[str, int]) -> DayCount:
    """Counts a download's values as `daily_counts` counts the org's."""
    filled = dict.fromkeys(positions, 0)
    with path.open("rb") as pages:
        for rows in map(_split_cells, pages if positions else ()):
            for name, at in positions.items():
                filled[name] += sum(bytes(row[at]) not in _BLANK_CELLS for row in rows)
    return DayCount(got.row_count, filled)


def _without_prompts(source: OrgTable) -> dict[str, str]:
    """An action's input is no prompt, and findings need it."""
    is_action = "FALSE"
    if "step_type" in source.columns:
        types = ", ".join(map(duck.literal, ACTION_TYPES))
        is_action = f"{source.quoted('step_type')} IN ({types})"
    return {
        header: f"CASE WHEN {is_action} THEN {source.quoted(name)} END AS {source.quoted(name)}"
        for name, header in source.columns.items()
        if name in ("input", "prompt", "masked_prompt")
    }
