"""DuckDB connections with our defaults, and the quoting of values that go into SQL text."""

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import msgspec

Connection: TypeAlias = duckdb.DuckDBPyConnection
Config: TypeAlias = dict[str, Any]

OFFLINE: Config = {"autoinstall_known_extensions": False}
IN_DEFAULT_SCHEMA = "database_name = current_database() and schema_name = current_schema()"
"""A condition on `duckdb_tables()` and its kin."""
_MB_PER_THREAD = 250


def bulk_config(scratch: Path, memory_mb: int) -> Config:
    """Settings for work of any size in bounded memory."""
    return OFFLINE | {
        "memory_limit": f"{memory_mb}MB",
        "threads": max(1, min(os.cpu_count() or 1, memory_mb // _MB_PER_THREAD)),
        "temp_directory": str(scratch / "spill"),
        "preserve_insertion_order": False,
    }


def connect(
    path: Path | str | None = None, config: Config = OFFLINE, *, read_only: bool = False
) -> Connection:
    con = duckdb.connect(path or ":memory:", read_only=read_only, config=config)
    con.execute("set global TimeZone = 'UTC'; set enable_progress_bar = false")
    return con


def scalar(con: Connection, query: str) -> Any:
    """The first cell of a result, or None when it has no rows."""
    return next(iter(values(con, query)), None)


def values(con: Connection, query: str) -> list[Any]:
    """The first column of a result."""
    return [row[0] for row in con.execute(query).fetchall()]


def records(con: Connection, query: str) -> list[dict[str, Any]]:
    rows = con.execute(query).fetchall()
    names = [column[0] for column in con.description]
    return [dict(zip(names, row, strict=True)) for row in rows]


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def timestamp(time: datetime) -> str:
    """An instant as the naive UTC timestamp that the lake and the marts hold."""
    return f"timestamp '{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(literal, items))}]::varchar[]"


def rows_query(rows: Sequence[Mapping[str, Any]], types: Mapping[str, str]) -> str:
    """A select of a few Python rows, with these columns. Times must be in UTC."""
    shape, data = (literal(msgspec.json.encode(each).decode()) for each in ([types], rows))
    return f"select unnest(from_json_strict({data}, {shape}), recursive := true)"


def file_list(paths: Iterable[Path | str]) -> str:
    """Paths for a `read_` function, which would take brackets in a name for a pattern."""
    return text_list(glob.escape(str(path)) for path in paths)
