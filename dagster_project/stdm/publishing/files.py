"""The marts as Parquet or CSV files, one for each table."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import duckdb

from stdm.common import atomic, duck
from stdm.common.errors import StdmError, UsageError
from stdm.common.wording import spreadsheet_text
from stdm.home import Home
from stdm.publishing.tables import Column, Table, tables
from stdm.warehouse import reader

# The rule of `wording.spreadsheet_text`, in SQL so that no row passes through Python.
_FORMULA = r"^([\s\v\p{Z}\x{1c}-\x{1f}\x{85}]*[=+@-]|[\t\r])"
_NUMBER = r"(?i)-\d+(\.\d+)?(e[+-]?\d+)?"


def export(home: Home, folder: Path, suffix: str) -> Iterator[tuple[Path, int]]:
    """Write the files, all from one build, and yield each with its number of rows."""
    folder = folder.expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the tables.")
    if any(folder.is_relative_to(own) for own in (*home.own_paths, home.inbox)):
        raise UsageError(f"{folder} is a folder that stdm reads or keeps. Name another.")
    with reader.marts(home) as con:
        folder.mkdir(parents=True, exist_ok=True)
        for table in tables(con):
            path = folder / f"{quote(table.name, safe=' ')}.{suffix}"
            yield path, _write(con, table, path)


def _write(con: duck.Connection, table: Table, path: Path) -> int:
    if path.suffix == ".csv":
        cells, options = ", ".join(map(_csv_cell, table.columns)), "format csv, header"
    else:
        cells, options = ", ".join(map(_parquet_cell, table.columns)), "format parquet"
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        copy = f"copy (select {cells} from {table.sql}) to {duck.literal(draft)} ({options})"
        row_count = int(duck.scalar(con, copy))
        atomic.replace(draft, path)
    except duckdb.IOException as error:
        raise StdmError(f"Could not write {path}: {error}") from error
    finally:
        draft.unlink(missing_ok=True)
    return row_count


def _parquet_cell(column: Column) -> str:
    """Parquet has no 128-bit integer, and DuckDB would write a sum of counts as a float."""
    is_huge = column.type.endswith("HUGEINT")
    return f"{column.sql}::decimal(38) as {column.sql}" if is_huge else column.sql


def _csv_cell(column: Column) -> str:
    cell = f"to_json({column.sql})" if column.is_nested else column.sql
    if column.type.startswith(("VARCHAR", "ENUM", "BLOB")) and not column.is_nested:
        text = f"{cell}::varchar"
        is_formula = (
            f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '{_NUMBER}')"
        )
        cell = f"if({is_formula}, '''' || {text}, {text})"
    return f"{cell} as {duck.identifier(spreadsheet_text(column.name))}"
