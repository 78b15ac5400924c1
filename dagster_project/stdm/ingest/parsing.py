"""The query that turns an extract's cells into the lake's typed columns, in one pass."""

import re
from dataclasses import dataclass
from pathlib import Path

from stdm.catalog import Column, Kind
from stdm.catalog.tracing import END_REASONS, KEYWORDS
from stdm.common import duck
from stdm.home.settings import DateOrder
from stdm.lake import extraction, schema
from stdm.lake.manifest import ASIDE
from stdm.sources.extract import Extract

MACROS = Path(__file__).with_suffix(".sql")

_CLOSES = tuple(reason for reason in END_REASONS if reason.startswith("CLOSED_"))
# The models compare these exactly, so each is stored in this spelling whatever its letter case.
_KEYWORDS = KEYWORDS | {("sessions", "end_type"): _CLOSES, ("steps", "step_name"): _CLOSES}


@dataclass(frozen=True)
class Reading:
    """How to read what one cell cannot settle, but a whole file or a setting can."""

    date_order: DateOrder | None = None
    allows_minutes: bool = False
    is_escaped: bool = False
    clock_zone: str = "UTC"


def landing_query(extract: Extract, reading: Reading, source_number: int) -> str:
    table, positions = extract.match.table, extract.match.positions
    unknown = _unknown_columns(extract)
    parsed = [f'{_parse(column, extract, reading)} as "{column.name}"' for column in table.columns]
    parsed += [f"c{position} as {duck.identifier(name)}" for name, position in unknown.items()]
    names = ", ".join(map(duck.identifier, [*(column.name for column in table.columns), *unknown]))
    problems = _problems(extract)
    bad_column = " ".join(f"when {test} then '{name}'" for name, test in problems.items())
    bad_value = " ".join(f"when '{name}' then c{positions[name]}::varchar" for name in problems)
    derived = "".join(f"{column.sql} as {column.name}, " for column in extraction.derived(table))
    return f"""
        with
        cells as (select *, row_number() over () as _row from ({extract.query})),
        parsed as (select *, {", ".join(parsed)} from cells where {_is_data(extract)}),
        judged as (select *, case when false then '' {bad_column} end as _bad_column from parsed)
        select
            {names}, {derived}
            null::varchar as _key, {source_number}::bigint as _source, _row,
            hash({names}) as _hash, _bad_column,
            case _bad_column when '' then '' {bad_value} end as _bad_value,
            null::varchar as _impossible_times,
            {_is_local_time(extract, reading)} as _is_local_time,
            if(_bad_column is null, {schema.day(table)}, '{ASIDE}') as _day
        from judged"""


def _parse(column: Column, extract: Extract, reading: Reading) -> str:
    position = extract.match.positions.get(column.name)
    if position is None:
        return f"null::{column.kind.sql_type}"
    cell = f"c{position}"
    if column.kind is Kind.TIME:
        return _parse_time(cell, position in extract.typed_times, reading)
    if column.kind is Kind.NUMBER:
        return f"parse_number({cell})"
    if column.kind is Kind.TEXT:
        return f"parse_text(unescaped({cell}))" if reading.is_escaped else f"parse_text({cell})"
    if keywords := _KEYWORDS.get((extract.match.table.name, column.name)):
        spelt, upper = duck.text_list(keywords), duck.text_list(map(str.upper, keywords))
        keyword = f"({spelt})[list_position({upper}, upper(replace({cell}, ' ', '')))]"
        return f"if({cell} in {spelt}, {cell}, coalesce({keyword}, parse_name({cell})))"
    return f"parse_name({cell})"


def _parse_time(cell: str, is_typed: bool, reading: Reading) -> str:
    order = duck.literal(reading.date_order or "")
    time = f"parse_time({cell}, {order}, {reading.allows_minutes})"
    if is_typed:
        time = f"plausible({cell})"
    if reading.clock_zone == "UTC":
        return time
    shifted = f"timezone({duck.literal(reading.clock_zone)}, {time})::timestamp"
    return shifted if is_typed else f"if(has_own_offset({cell}), {time}, {shifted})"


def _is_local_time(extract: Extract, reading: Reading) -> str:
    position = extract.match.positions.get(extract.match.table.time)
    if reading.clock_zone == "UTC" or position is None:
        return "false"
    return "true" if position in extract.typed_times else f"not has_own_offset(c{position})"


def _problems(extract: Extract) -> dict[str, str]:
    """For each column that can be unreadable, the test of that."""
    table, positions = extract.match.table, extract.match.positions
    tests = {
        column.name: f'"{column.name}" is null and not is_blank(c{positions[column.name]}::varchar)'
        for column in table.of_kind(Kind.TIME, Kind.NUMBER)
        if column.name in positions
    }
    if table.key in positions:
        # A spreadsheet's totals row or a report's footer would otherwise become a row.
        tests[table.key] = f'"{table.time}" is null and is_caption("{table.key}")'
    return tests


def _is_data(extract: Extract) -> str:
    """Leaves out blank rows, and the headers in the middle of files that were joined end to end."""
    positions = list(extract.match.positions.values())
    texts = [position for position in positions if position not in extract.typed_times]
    # A first cell that starts with a visible character settles it without a slow trim.
    cells = [f"c{position}::varchar" for position in positions]
    tests = [
        *(f"{cell} between '!' and '~'" for cell in cells[:1]),
        *(f"trim({cell}) <> ''" for cell in cells),
    ]
    filled = " ".join(f"when {test} then true" for test in tests)
    header = duck.literal(extract.headers[texts[0]]) if texts else "null"
    # Each of the joined files may begin with a byte-order mark.
    is_header = f"c{texts[0]} in ({header}, chr(65279) || {header})" if texts else "false"
    return f"case when {is_header} then false {filled} else false end"


def _unknown_columns(extract: Extract) -> dict[str, int]:
    known = set(extract.match.positions.values())
    unknown: dict[str, int] = {}
    for position, header in sorted(enumerate(extract.headers), key=lambda pair: pair[1].lower()):
        if position not in known and header.strip():
            name = schema.UNKNOWN_PREFIX + re.sub(r"\W", "_", header.strip().lower())
            unknown[f"{name}_{position}" if name in unknown else name] = position
    return unknown
