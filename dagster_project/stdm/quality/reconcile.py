"""A DLO export against the DMO export of the same days. The mapping only renames, so they agree."""

from collections.abc import Iterator
from typing import Any

from stdm.catalog import Column, Kind, Table
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import ASIDE, Delivery, Source
from stdm.quality import contract, rules
from stdm.quality.groups import SourceGroup, dated, first_lagging_day, is_dlo, landed, name_of
from stdm.quality.rules import Measure


def measure(delivery: Delivery, groups: list[SourceGroup]) -> list[Measure]:
    """A pull compares the two layers in the org instead."""
    exports = [group for group in groups if not group.is_pulled]
    tables = {group.table: group for group in exports if not is_dlo(group.sources[0])}
    measures = [each for group in tables.values() for each in _of_table(group, landed(delivery))]
    if measures or not exports:
        return measures
    message = "No DLO export and DMO export cover the same days, so the two were not compared."
    return [Measure(rules.DLO_ROWS, None, None, 0, 0, message, is_checked=False)]


def _of_table(group: SourceGroup, sources: list[Source]) -> Iterator[Measure]:
    table = group.table
    own = [source for source in sources if source.table == table.name and source.parts]
    dlo, dmo = [s for s in own if is_dlo(s)], [s for s in own if not is_dlo(s)]
    dlo = [source for source in dlo if table.key in source.headers]
    spans = [(min(d), max(d)) for s in dmo if (d := [part.day for part in dated(s.parts)])]
    parts = [p for s in dlo for p in dated(s.parts) if any(a <= p.day <= z for a, z in spans)]
    if not parts:
        return
    columns = [c for c in table.columns[1:] if all(c.name in s.headers for s in (*dlo, *dmo))]
    mapped = group.scan(part for source in dmo for part in source.parts if part.day != ASIDE)
    lagging = first_lagging_day(group.lake, group.delivery)
    found = _compare(group.con, table, columns, group.scan(parts), mapped, lagging)

    message = (
        f"{name_of(dmo)}: {table.label} lacks {found['missing']:,} of the "
        f"{count(found['settled'], 'row')} that {table.dlo} has before {lagging}, first on "
        f"{found['first_gap']}, so every count would fall short. Export both for the same whole "
        f"days, or look for rejected rows in PR_{table.dlo} and check the mapping "
        f"{group.where_to_check}."
    )
    yield Measure(rules.DLO_ROWS, table.name, None, found["missing"], found["settled"], message)
    for column in columns:
        counts = found[column.name]
        # Recent rows may be filled in later, but then some would have been already.
        may_lag = counts["mapped"] or (table.name, column.name) in contract.FILLED_LATER
        odd_rows = counts["wrong"] + (0 if may_lag else counts["awaited"])
        finding = (
            f"differs from {table.dlo}.{dlo[0].headers[column.name]} in {odd_rows:,} of the "
            f"{count(counts['filled'], 'row')} with a value there. {group.check_mapping}"
        )
        yield group.measure(
            rules.DLO_VALUES,
            column.name,
            odd_rows,
            counts["filled"],
            finding,
            where=name_of(dmo),
            may_block=contract.feeds_metric(table, column),
        )


def _compare(
    con: duck.Connection, table: Table, columns: list[Column], dlo: str, dmo: str, lagging: str
) -> dict[str, Any]:
    cells = "".join(f", {_fingerprint(column)} as c{at}" for at, column in enumerate(columns))
    latest = "".join(f", arg_max(c{at}, landed) as c{at}" for at in range(len(columns)))

    def by_key(rows: str) -> str:
        return f"""select key, max(day) as day {latest} from (
            select hash({schema.key(table)}) as key, {schema.event_date(table)} as day,
                {schema.LANDED_ORDER} as landed {cells}
            from {rows}
        ) group by key"""

    is_settled = f"dlo.day < '{lagging}'"
    is_missing = f"{is_settled} and dmo.key is null"
    counts = ""
    for at, column in enumerate(columns):
        is_due = f"dmo.key is not null and dlo.c{at} is not null"
        is_blank = f"{is_due} and dmo.c{at} is null"
        counts += f""", {{
            filled: count(*) filter ({is_due}),
            wrong: count(*) filter (dlo.c{at} <> dmo.c{at} or {is_blank} and {is_settled}),
            awaited: count(*) filter ({is_blank} and not {is_settled}),
            mapped: count(dmo.c{at}) filter (not {is_settled})
        }} as {duck.identifier(column.name)}"""
    query = f"""select
            count(*) filter ({is_settled}) as settled,
            count(*) filter ({is_missing}) as missing,
            min(dlo.day) filter ({is_missing}) as first_gap {counts}
        from ({by_key(dlo)}) as dlo left join ({by_key(dmo)}) as dmo on dlo.key = dmo.key"""
    return duck.records(con, query)[0]


def _fingerprint(column: Column) -> str:
    """Text is compared by its size, so that none of it is read."""
    if column.kind is Kind.TEXT:
        return f"{column.name}_bytes"
    return f"case when {schema.is_filled(column)} then hash({schema.clean(column)}) end"
