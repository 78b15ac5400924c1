"""Detects a file's date order, the precision of its times, and its HTML escaping."""

from dataclasses import replace

from stdm.catalog import Kind, Table
from stdm.common import duck
from stdm.home.settings import DateOrder, Input
from stdm.ingest.parsing import Reading
from stdm.lake.manifest import ASIDE, Part
from stdm.lake.store import Lake
from stdm.sources.extract import UnreadableError

_ENTITY = "&(amp|quot|apos|lt|gt|#[0-9]+|#x[0-9a-fA-F]+);"


def settle(
    con: duck.Connection, lake: Lake, table: Table, parts: list[Part], reading: Reading
) -> Reading:
    """How a file should be read, judging by the `parts` that a first `reading` made of it."""
    timed = _settle_times(con, lake, table, parts, reading)
    return replace(timed, is_escaped=_is_escaped(con, table, lake.scan(table, parts)))


def _settle_times(
    con: duck.Connection, lake: Lake, table: Table, parts: list[Part], reading: Reading
) -> Reading:
    settings = lake.home.settings.input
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
    # Some writers leave out seconds that are zero, which is at most one time in sixty.
    is_cut = seen["without_seconds"] > min(rows / 2, max(2, rows / 10))
    if is_cut and not settings.allow_minute_times:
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
        return False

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
