"""What ids and labels hold, judged on a sample: another column's words, or another type.

A broken mapping can put conversation text in any column, so no value reaches a message.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations

from stdm.catalog import Column, Kind
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import Part
from stdm.quality import contract, rules
from stdm.quality.lots import SAMPLE_ROWS, Lot, sample
from stdm.quality.rules import ENOUGH_ROWS, NEARLY_ALL, Measure

Seen = defaultdict[str, Counter[str]]
"""By column, how often each label came, or each shape where it is no word."""

_SHAPES = {
    "a UUID": r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    "a time": r"\d{4}-\d\d-\d\d[T ]\d\d:.*",
    "a number": r"-?\d+([.,]\d+)?([eE]\+\d+)?",
    "a record id": r"\d[0-9a-zA-Z]{14}([0-9a-zA-Z]{3})?",
    "JSON": r"(?s)[{\[].*",
}


def seen_by_day(lot: Lot, parts: list[Part]) -> dict[str, Seen]:
    columns = [
        column
        for column in lot.columns(Kind.ID, Kind.LABEL)
        if column.kind is Kind.LABEL or column.is_required
    ]
    days: dict[str, Seen] = defaultdict(lambda: defaultdict(Counter))
    if parts and columns:
        cells = ", ".join(f'{schema.clean(column)} as "{column.name}"' for column in columns)
        ids = ", ".join(f"'{column.name}'" for column in columns if column.kind is Kind.ID)
        shapes = " ".join(
            f"when regexp_full_match(value, '{pattern}') then '{name}'"
            for name, pattern in _SHAPES.items()
        )
        query = f"""
            with
            sampled as (
                select {schema.day(lot.table)} as _day, {cells}
                from {lot.scan(parts)} limit {SAMPLE_ROWS}
            ),
            counted as (
                select _day, name, value, count(*) as n
                from sampled unpivot (value for name in (columns(* exclude (_day)))) group by all
            )
            select _day, name, case {shapes}
                when name in ({ids or "''"}) then ''
                when regexp_full_match(value, 'v\\d+') then '{contract.ANY_VERSION}'
                else left(value, 100)
            end, sum(n)
            from counted group by all order by all"""
        for day, name, value, number in lot.con.execute(query).fetchall():
            days[day][name][value] = number
    return days


def pooled(days: dict[str, Seen]) -> Seen:
    total: Seen = defaultdict(Counter)
    for seen in days.values():
        for name, values in seen.items():
            total[name].update(values)
    return total


def measure(lot: Lot, before: Seen) -> Iterator[Measure]:
    days = seen_by_day(lot, sample(lot.parts))
    labels = lot.columns(Kind.LABEL)
    known = {
        c.name: {*contract.TYPICAL.get((lot.table.name, c.name), ()), *before[c.name]}
        for c in labels
    }
    cuts = {lot.name: pooled(days)} | {f"{lot.name}, on {d}": seen for d, seen in days.items()}
    for where, seen in cuts.items():
        for column in lot.columns(Kind.ID, Kind.LABEL):
            yield _retyped(lot, where, column, seen[column.name], before[column.name])
        for column, other in permutations(labels, 2):
            if _share(seen[other.name], known[other.name]) < 0.5:
                strangers = known[other.name] - known[column.name] - _SHAPES.keys()
                yield _swapped(lot, where, column, other, seen[column.name], strangers)


def _swapped(
    lot: Lot, where: str, column: Column, other: Column, values: Counter[str], strangers: set[str]
) -> Measure:
    odd_rows, rows = sum(values[value] for value in strangers & values.keys()), values.total()
    finding = (
        f"holds the values of {lot.header(other.name)} in {odd_rows:,} of {count(rows, 'row')}, "
        "so the two look swapped. Check their mapping with `stdm doctor`."
    )
    matters = any(contract.is_vital(lot.table, each) for each in (column, other))
    return lot.measure(
        rules.COLUMNS_IN_PLACE, column.name, odd_rows, rows, finding, where=where, may_block=matters
    )


def _retyped(
    lot: Lot, where: str, column: Column, values: Counter[str], before: Counter[str]
) -> Measure:
    matters = contract.is_vital(lot.table, column)
    if before.total() >= ENOUGH_ROWS:
        wrong = {shape for shape in _SHAPES if _share(before, {shape}) < 1 - NEARLY_ALL}
    elif column.kind is Kind.ID:
        wrong = {"a time", "JSON"}
    else:
        # An audit table's labels can be scores or ids, so only history can speak against them.
        wrong = set(_SHAPES) if lot.table.is_core and matters else set()
    if column.kind is Kind.ID:
        wrong.discard("a UUID")
    shape = max(sorted(wrong), key=lambda each: values[each], default="")
    odd_rows, rows = sum(values[each] for each in wrong), values.total()
    finding = (
        f"has changed type: it holds {shape} in {odd_rows:,} of {count(rows, 'row')}, so "
        f"{contract.consequence(lot.table, column)}. {contract.CHECK_MAPPING}"
    )
    return lot.measure(
        rules.COLUMN_TYPES, column.name, odd_rows, rows, finding, where=where, may_block=matters
    )


def _share(values: Counter[str], among: set[str]) -> float:
    return sum(values[value] for value in among & values.keys()) / max(1, values.total())
