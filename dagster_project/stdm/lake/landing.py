"""Landing one extract as pending Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from stdm import duck, wording
from stdm.catalog import Table
from stdm.lake import parsing, schema, settling
from stdm.lake.manifest import ASIDE, Part, Source
from stdm.lake.parsing import Reading
from stdm.lake.store import Lake, newest_of
from stdm.sources.extract import CUT_SHORT, Extract, UnreadableError


@contextmanager
def connect(lake: Lake) -> Iterator[duck.Connection]:
    """A connection to land with. Give each thread a cursor of it."""
    # A lake with files but no manifest counts as damaged, so the manifest comes first.
    lake.commit()
    with lake.connect() as con:
        con.execute(parsing.MACROS.read_text(encoding="utf-8"))
        yield con


def land(con: duck.Connection, lake: Lake, extract: Extract, source: Source) -> None:
    """Write the extract's rows as pending files, and describe them in `source`."""
    table, settings = extract.match.table, lake.home.settings.input
    source.table, source.layer = table.name, extract.match.layer
    source.headers = {name: extract.headers[at] for name, at in extract.match.positions.items()}
    source.cut_cells = extract.cut_cells
    _require_distinct_headers(extract)

    reading = Reading(clock_zone=settings.clock_zone)
    try:
        parts = lake.write(con, table, parsing.landing_query(extract, reading, source.number))
    except (duckdb.InvalidInputException, duckdb.NotImplementedException):
        if extract.tidy is None:
            raise
        land(con, lake, extract.tidy(), source)
        return

    try:
        # Nearly every file is read once. The rows of that reading show when one needs a second.
        settled = settling.settle(con, lake, table, parts, reading)
        if settled != reading:
            parts = lake.write(con, table, parsing.landing_query(extract, settled, source.number))

        source.rows = sum(part.rows for part in parts)
        source.newest = newest_of(parts)
        source.set_aside = sum(part.rows for part in parts if part.day == ASIDE)
        _require_whole(con, lake, extract, parts, source)
    finally:
        # A refused file keeps its rows too, to tell when they have come again.
        source.parts = _with_keys(con, lake, table, parts)


def _require_distinct_headers(extract: Extract) -> None:
    """A join of two tables has two ids and two starts, and nothing tells which is whose."""
    names = [header.strip().lower() for header in extract.headers]
    for position in extract.match.positions.values():
        if names.count(names[position]) > 1:
            raise UnreadableError(
                f"it has more than one column named {extract.headers[position].strip()}. "
                "Export each table to its own file, with each column once."
            )


def _require_whole(
    con: duck.Connection, lake: Lake, extract: Extract, parts: list[Part], source: Source
) -> None:
    if source.rows < (extract.promised_rows or 0):
        raise UnreadableError(
            f"it holds {wording.count(source.rows, 'row')} of the {extract.promised_rows:,} that "
            "its query found (its rowCount or totalSize), so it is one page of several. "
            "Export all pages as one file, or query a shorter period."
        )
    if extract.may_be_cut and source.set_aside:
        rows = lake.scan(extract.match.table, parts)
        bad_column = duck.scalar(con, f"select arg_max_null(_bad_column, _row) from {rows}")
        if extract.match.positions.get(bad_column) == len(extract.headers) - 1:
            raise UnreadableError(f"it ends inside a value, {CUT_SHORT}")


def _with_keys(con: duck.Connection, lake: Lake, table: Table, parts: list[Part]) -> list[Part]:
    """Key each keyless row by what identifies it, and by which repeat of that it is in its file."""
    is_keyless = f"({schema.key(table)}) is null"
    keyless = lake.holding(con, table, parts, is_keyless)
    fields = ", ".join(f"({schema.clean(table[name])})::varchar" for name in table.identity)
    identity = f"md5(to_json(['{table.name}', {fields}])::varchar)"
    repeat = f"row_number() over (partition by {identity} order by _row)"
    keyed = [part for part in parts if part not in keyless]
    for part in keyless:
        rows = lake.scan(table, [part])
        query = f"""
            select * from {rows} where not {is_keyless}
            union all
            select * replace ('keyless-' || {identity} || '-' || {repeat} as _key)
            from {rows} where {is_keyless}"""
        keyed += lake.rewrite(con, [part], query)
    return keyed
