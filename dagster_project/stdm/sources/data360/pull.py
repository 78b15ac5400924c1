"""The windows of a pull, each one table's UTC day, and the downloading of one."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from stdm import duck
from stdm.catalog.recognise import Match
from stdm.catalog.vocabulary import ACTION_TYPES
from stdm.errors import DataRefusedError
from stdm.sources.data360.client import Client
from stdm.sources.data360.tables import OrgTable, daily_counts
from stdm.sources.extract import MAX_ROW_BYTES, Extract

# Filled in after a row first appears, which a row count alone would miss.
_FILLED_LATE = ("ended_at", "end_type")


@dataclass(frozen=True)
class Window:
    source: OrgTable
    day: date | None
    """None for the rows that have no time."""
    until: datetime
    stamp: str
    """The org's counts for it. While they stay the same, it need not be pulled again."""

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
        Window(source, day, end, ":".join(map(str, [counts.rows, *counts.filled.values()])))
        for day, counts in daily_counts(client, source, start, end, _FILLED_LATE).items()
    ]


def download(client: Client, window: Window, path: Path, *, with_prompts: bool) -> Extract:
    source = window.source
    cells = {header: duck.identifier(header) for header in source.headers}
    if not with_prompts:
        cells |= _without_prompts(source)
    got = client.download(
        f"SELECT {', '.join(cells.values())} FROM {duck.identifier(source.name)} "
        f"WHERE {window.condition()}",
        path,
    )
    cell = "unescaped(cells[{}])" if got.is_escaped else "cells[{}]"
    columns = ", ".join(f"{cell.format(n + 1)} as c{n}" for n in range(len(cells)))
    pages = (
        f"read_json({duck.file_list([path])}, format = 'newline_delimited', records = false, "
        f"columns = {{page: 'varchar[][]'}}, maximum_object_size = {MAX_ROW_BYTES}, "
        "hive_partitioning = false)"
    )
    headers = list(cells)
    positions = {column: headers.index(header) for column, header in source.columns.items()}
    return Extract(
        Match(source.table, source.layer, positions),
        headers,
        f"select {columns} from (select unnest(page) as cells from {pages})",
        promised_rows=got.row_count,
    )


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
