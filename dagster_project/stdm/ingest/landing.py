"""Landing one extract as pending Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

import duckdb
from msgspec.structs import replace

from stdm.catalog import Table
from stdm.common import duck, wording
from stdm.ingest import date_formats, parsing
from stdm.ingest.parsing import Reading
from stdm.lake import schema
from stdm.lake.manifest import ASIDE, Part, Source
from stdm.lake.store import Lake, newest_of
from stdm.sources.extract import CUT_SHORT, Extract, UnreadableError
from stdm.sources.traces.spool import Spool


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
        settled = date_formats.settle(con, lake, table, parts, reading)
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


def land_traces(
    con: duck.Connection, lake: Lake, spool: Spool, files: list[Source]
) -> list[Source]:
    """The sources have no headers, so the guard does not look for a broken mapping in them."""
    if not files:
        return []
    origin = _shared_origin(files)
    stamp = files[0].stamp if files[0].origin == origin else ""
    sources = []
    for extract in spool.extracts():
        table, number = extract.match.table, lake.new_source_number()
        # A trace's times are UTC and its text is plain, whatever the settings say of exports.
        written = lake.write(con, table, parsing.landing_query(extract, Reading(), number))
        parts = [replace(part, is_traced=True) for part in written]
        name, rows = f"{table.name} from traces", sum(part.rows for part in parts)
        sources.append(
            Source(name, origin, stamp, number, table=table.name, rows=rows, parts=parts)
        )
    return sources


def _shared_origin(files: list[Source]) -> str:
    """The one file, or else the deepest folder that holds them all."""
    levels = zip(*(file.origin.split("/") for file in files), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
