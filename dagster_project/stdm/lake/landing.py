"""Landing one extract as pending Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import duckdb

from stdm import duck, wording
from stdm.catalog import Kind, Table
from stdm.lake import parsing, schema
from stdm.lake.manifest import ASIDE, Part, Source
from stdm.lake.parsing import Reading
from stdm.lake.store import Lake
from stdm.settings import DateOrder, Input
from stdm.sources.extract import Extract, UnreadableError

_ENTITY = "&(amp|quot|apos|lt|gt|#[0-9]+|#x[0-9a-fA-F]+);"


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

    reading = Reading(clock_zone=settings.clock_zone)
    try:
        parts = lake.write(con, table, parsing.landing_query(extract, reading, source.number))
    except duckdb.InvalidInputException:
        if extract.tidy is None:
            raise
        land(con, lake, extract.tidy(), source)
        return

    # Nearly every file is read once. The rows of that reading show when one needs a second.
    settled = _settle_times(con, lake, table, parts, reading, settings)
    settled = replace(settled, is_escaped=_is_escaped(con, table, lake.scan(table, parts)))
    if settled != reading:
        parts = lake.write(con, table, parsing.landing_query(extract, settled, source.number))

    source.rows = sum(part.rows for part in parts)
    source.set_aside = sum(part.rows for part in parts if part.day == ASIDE)
    _require_whole(con, lake, extract, parts, source)
    source.parts = _with_keys(con, lake, table, parts)


def _settle_times(
    con: duck.Connection,
    lake: Lake,
    table: Table,
    parts: list[Part],
    reading: Reading,
    settings: Input,
) -> Reading:
    aside = [part for part in parts if part.day == ASIDE]
    if not aside:
        return reading
    (seen,) = duck.records(
        con,
        f"""select
            count(*) filter (p.second = '') as without_seconds,
            max(p.a::int) filter (length(p.a) < 4) as first,
            max(p.b::int) filter (length(p.a) < 4) as second,
            count(*) filter (length(p.a) < 4) as year_last,
            min(_bad_value) as example
        from (select time_parts(_bad_value) as p, _bad_value from {lake.scan(table, aside)})
        where length(p.hour) > 0""",
    )
    rows = sum(part.rows for part in parts)
    if 2 * seen["without_seconds"] > rows and not settings.allow_minute_times:
        raise UnreadableError(
            f"its times, such as {seen['example']}, are cut to minutes, as a spreadsheet saves "
            "them, so durations and TTFR would be wrong. Use the file as it was exported, or set "
            "allow_minute_times = true under [input] in stdm.toml."
        )
    order: DateOrder | None = None
    if 2 * seen["year_last"] > rows or (seen["year_last"] and settings.date_order):
        order = _date_order(seen["first"], seen["second"], seen["example"], settings)
    return replace(reading, date_order=order, allows_minutes=seen["without_seconds"] > 0)


def _date_order(first: int, second: int, example: str, settings: Input) -> DateOrder:
    if (first > 12) != (second > 12):
        return "day-first" if first > 12 else "month-first"
    if first > 12:
        raise UnreadableError(
            "some of its dates put the day first and others the month, so no date_order fits. "
            "Use the file as it was exported."
        )
    if settings.date_order is None:
        raise UnreadableError(
            f"its dates, such as {example}, could have the day or the month first. Set "
            'date_order = "day-first" or "month-first" under [input] in stdm.toml.'
        )
    return settings.date_order


def _is_escaped(con: duck.Connection, table: Table, rows: str) -> bool:
    """An escaped file has no character that escaping removes, and an entity other than &amp;."""
    cells = [f'"{column.name}"' for column in table.of_kind(Kind.TEXT)]
    if not cells:
        cells = [f'"{column.name}"' for column in table.of_kind(Kind.ID)]

    def found(pattern: str, cell: str = "{}") -> bool:
        tests = (f"regexp_matches({cell.format(c)}, {duck.literal(pattern)})" for c in cells)
        return bool(duck.scalar(con, f"select true from {rows} where {' or '.join(tests)} limit 1"))

    return (
        not found('["<>]')
        and found("&(quot|apos|lt|gt|#0?39|#x27|#34|#92);")
        and not found("&", f"regexp_replace({{}}, '{_ENTITY}', '', 'g')")
        # Some escapers leave apostrophes, but then escaped JSON must vouch for the file.
        and (not found("'") or found(r"^\{\s*&quot;"))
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
            raise UnreadableError("it ends inside a value, so it was cut short. Export it again.")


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
