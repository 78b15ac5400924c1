"""The columns of a lake file, and the SQL that reads them.

A file has its table's catalog columns with values as the org holds them, the extraction's
text-free columns, `BOOKKEEPING`, and any column that we do not know, as `x_<header>`.
"""

from collections.abc import Sequence
from pathlib import Path

from stdm.catalog import Column, Kind, Table
from stdm.common import duck
from stdm.lake import extraction
from stdm.lake.manifest import UNDATED

UNKNOWN_PREFIX = "x_"

BOOKKEEPING = {
    "_key": "VARCHAR",  # Our key for a row that has none.
    "_source": "BIGINT",  # The number of the file that it landed from.
    "_row": "BIGINT",  # Its place in that file.
    "_hash": "UBIGINT",  # Tells a repeat from a change. Only saves space, so it need not be stable.
    "_bad_column": "VARCHAR",  # Why it was set aside.
    "_bad_value": "VARCHAR",
    "_impossible_times": "VARCHAR",  # Those taken out of the row, as `column=time,...`.
    "_is_local_time": "BOOLEAN",  # Its times were read in `clock_zone`.
}

EPOCH_YEAR_END = "timestamp '1971-01-01'"

LANDED_ORDER = "_source * (1::bigint << 32) + _row"

_PLACEHOLDERS = "('', 'NOT_SET', 'UNSET_VALUE', 'no_session', 'null')"


def types(table: Table) -> dict[str, str]:
    return (
        {column.name: column.kind.sql_type for column in table.columns}
        | {derived.name: derived.sql_type for derived in extraction.derived(table)}
        | BOOKKEEPING
    )


def scan(table: Table, paths: Sequence[Path], *, with_path: bool = False) -> str:
    """Every column is there, even one that joined the catalog after these files were written."""
    columns = types(table) | ({"_path": "VARCHAR"} if with_path else {})
    nulls = ", ".join(f'null::{sql_type} as "{name}"' for name, sql_type in columns.items())
    if not paths:
        return f"(select {nulls} where false)"
    options = "union_by_name = true, hive_partitioning = false"
    if with_path:
        options += ", filename = '_path'"
    files = f"read_parquet({duck.file_list(paths)}, {options})"
    return f"(select {nulls} where false union all by name select * from {files})"


def clean(column: Column) -> str:
    """A value without the org's habits: NULL for a placeholder, and no literal quotes."""
    name = duck.identifier(column.name)
    if column.kind in (Kind.ID, Kind.LABEL):
        # This runs on each id in each scan, and trim() would cost five times as much.
        bare = f"""replace({name}, '"', '')"""
        return f"""case
            when strlen({name}) < 14 and {bare} in {_PLACEHOLDERS} then null
            when starts_with({name}, '"') then {bare}
            else {name}
        end"""
    if column.kind is Kind.TIME:
        return f"case when {name} >= {EPOCH_YEAR_END} then {name} end"
    return name


def is_filled(column: Column) -> str:
    """Answered without reading text, and still true once the text has been dropped."""
    if column.kind is Kind.TEXT:
        return f"{column.name}_bytes is not null"
    return f"({clean(column)}) is not null"


def key(table: Table) -> str:
    return f"coalesce(_key, {clean(table[table.key])})"


def session_made_ms(table: Table) -> str:
    """When the row's session id was made: a version 7 UUID begins with that time."""
    uuid = f"({clean(table['session_id'])})"
    made = f"try_cast('0x' || {uuid}[1:8] || {uuid}[10:13] as bigint)"
    return f"(case when {uuid}[14:15] = '-7' then {made} end)"


def event_date(table: Table) -> str:
    return f"({clean(table[table.time])})::date"


def day(table: Table) -> str:
    return f"coalesce({event_date(table)}::varchar, '{UNDATED}')"
