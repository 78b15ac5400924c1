"""Writes rows as the files that people export from an org, a batch at a time."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from stdm.catalog import TABLES, Column, Kind, Layer, Table
from stdm.sample.conversations import Conversation
from stdm.sample.values import Row

Format = Literal["csv", "parquet", "json", "jsonl"]

_Header = dict[str, Column]
"""A file's columns, by the name that it gives each."""
_Append = Callable[[Row], object]

_PARQUET_GROUP_ROWS = 10_000


def write(
    conversations: Iterable[Conversation],
    folder: Path,
    format: Format = "csv",
    layer: Layer = Layer.DMO,
) -> dict[str, Path]:
    """Write a file for each table that has rows, and return their paths by table name."""
    paths: dict[str, Path] = {}
    appends: dict[str, _Append] = {}
    with ExitStack() as files:
        for conversation in conversations:
            for name, table in TABLES.items():
                for row in conversation.rows.get(name, ()):
                    if name not in appends:
                        paths[name] = folder / f"{table.name_in(layer) or table.dmo}.{format}"
                        appends[name] = files.enter_context(
                            _open(table, paths[name], format, layer)
                        )
                    appends[name](row)
    return paths


def write_table(
    table: Table,
    rows: Iterable[Row],
    path: Path,
    format: Format | None = None,
    layer: Layer = Layer.DMO,
    *,
    without: Collection[str] = (),
) -> Path:
    """Write one file, by default in the format that its suffix names.

    The columns in `without` are left out, and a column that a row lacks is null.
    """
    with _open(table, path, format or path.suffix.removeprefix("."), layer, without) as append:
        for row in rows:
            append(row)
    return path


def write_report(table: Table, rows: Iterable[Row], path: Path) -> Path:
    """Write CSV with headers in words, as a report's export has them."""
    header = {_label(table, column): column for column in table.columns}
    path.parent.mkdir(parents=True, exist_ok=True)
    with _csv(path, header, table.dmo) as append:
        for row in rows:
            append(row)
    return path


def _label(table: Table, column: Column) -> str:
    name = column.dmo.removeprefix("ssot__").removesuffix("__c")
    name = f"{table.label}Id" if name == "Id" else re.sub("(Id|Text)$", "", name)
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", name).replace("Ai ", "AI ")


@contextmanager
def _open(
    table: Table, path: Path, format: str, layer: Layer, without: Collection[str] = ()
) -> Iterator[_Append]:
    if format not in _WRITERS:
        raise ValueError(f"Cannot write {path} as {format!r}. Use one of: {', '.join(_WRITERS)}.")
    if table.name_in(layer) is None:
        layer = Layer.DMO  # Only some tables have a standard DMO.
    header = {
        name: column
        for column in table.columns
        if (name := column.name_in(layer)) and column.name not in without
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with _WRITERS[format](path, header, table.name_in(layer) or table.dmo) as append:
        yield append


def _speller(header: _Header) -> Callable[[Row], list[Any]]:
    """A function that gives a row's cells, with times spelled as SOQL spells them."""
    names = [column.name for column in header.values()]
    times = [at for at, column in enumerate(header.values()) if column.kind is Kind.TIME]

    def cells_of(row: Row) -> list[Any]:
        cells = list(map(row.get, names))
        for at in times:
            # Anything else passes as it is, so that a test can plant a malformed time.
            if isinstance(time := cells[at], datetime):
                cells[at] = time.astimezone(UTC).isoformat("T", "milliseconds")[:-6] + "+0000"
        return cells

    return cells_of


@contextmanager
def _csv(path: Path, header: _Header, _: str) -> Iterator[_Append]:
    cells_of = _speller(header)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        yield lambda row: writer.writerow(cells_of(row))


@contextmanager
def _jsonl(path: Path, header: _Header, _: str) -> Iterator[_Append]:
    cells_of, encode = _speller(header), msgspec.json.encode
    with path.open("wb") as file:
        yield lambda row: file.write(encode(dict(zip(header, cells_of(row), strict=True))) + b"\n")


@contextmanager
def _json(path: Path, header: _Header, object_name: str) -> Iterator[_Append]:
    """The envelope of `sf data query --json`."""
    cells_of, count = _speller(header), 0
    attributes = {"attributes": {"type": object_name}}

    def append(row: Row) -> None:
        nonlocal count
        record = attributes | dict(zip(header, cells_of(row), strict=True))
        file.write((b",\n" if count else b"\n") + msgspec.json.encode(record))
        count += 1

    with path.open("wb") as file:
        file.write(b'{"status":0,"result":{"records":[')
        yield append
        file.write(b'\n],"totalSize":%d,"done":true},"warnings":[]}\n' % count)


@contextmanager
def _parquet(path: Path, header: _Header, _: str) -> Iterator[_Append]:
    # Imported late: it takes longer to load than a small org takes to generate.
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {Kind.TIME: pa.timestamp("ms", "UTC"), Kind.NUMBER: pa.float64()}
    schema = pa.schema({name: types.get(each.kind, pa.string()) for name, each in header.items()})
    group: list[Row] = []

    def flush() -> None:
        columns = [[row.get(column.name) for row in group] for column in header.values()]
        writer.write_table(pa.table(columns, schema=schema))
        group.clear()

    def append(row: Row) -> None:
        if len(group) == _PARQUET_GROUP_ROWS:
            flush()
        group.append(row)

    with pq.ParquetWriter(path, schema) as writer:
        yield append
        flush()


_WRITERS = {"csv": _csv, "parquet": _parquet, "json": _json, "jsonl": _jsonl}
