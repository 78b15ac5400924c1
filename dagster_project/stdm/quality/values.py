"""Checks of ids and labels: another column's values, another type, or an unknown value.

A broken mapping can put conversation text in any column, so no value reaches a message.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations

from stdm.catalog import Column, Kind
from stdm.catalog.tracing import END_REASONS
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import Part
from stdm.quality import contract, rules
from stdm.quality.groups import SAMPLE_ROWS, SourceGroup, sample
from stdm.quality.rules import ENOUGH_ROWS, NEARLY_ALL, Measure

ValueCounts = defaultdict[str, Counter[str]]
"""By column, how often each label came, or each of `_SHAPES` for values that are not words."""

_SHAPES = {
    "a UUID": r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    "a time": r"\d{4}-\d\d-\d\d[T ]\d\d:.*",
    "a number": r"-?\d+([.,]\d+)?([eE]\+\d+)?",
    "a record id": r"\d[0-9a-zA-Z]{14}([0-9a-zA-Z]{3})?",
    "JSON": r"(?s)[{\[].*",
}
# Only what is plainly one of Salesforce's constants is quoted: anything else could be text.
_CONSTANT = "[A-Z_]{1,40}_STEP|(CLOSED|SESSION)_[A-Z_]{1,30}"


def counts_by_day(group: SourceGroup, parts: list[Part]) -> dict[str, ValueCounts]:
    columns = [
        column
        for column in group.columns(Kind.ID, Kind.LABEL)
        if column.kind is Kind.LABEL or column.is_required
    ]
    days: dict[str, ValueCounts] = defaultdict(lambda: defaultdict(Counter))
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
                select {schema.day(group.table)} as _day, {cells}
                from {group.scan(parts)} limit {SAMPLE_ROWS}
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
        for day, name, value, number in group.con.execute(query).fetchall():
            days[day][name][value] = number
    return days


def pooled(days: dict[str, ValueCounts]) -> ValueCounts:
    total: ValueCounts = defaultdict(Counter)
    for seen in days.values():
        for name, values in seen.items():
            total[name].update(values)
    return total


def measure(group: SourceGroup, before: ValueCounts) -> Iterator[Measure]:
    days = counts_by_day(group, sample(group.parts))
    labels = group.columns(Kind.LABEL)
    known = {
        c.name: {*contract.TYPICAL.get((group.table.name, c.name), ()), *before[c.name]}
        for c in labels
    }
    segments = {group.name: pooled(days)} | {
        f"{group.name}, on {d}": seen for d, seen in days.items()
    }
    for where, seen in segments.items():
        for column in group.columns(Kind.ID, Kind.LABEL):
            yield _retyped(group, where, column, seen[column.name], before[column.name])
        for column, other in permutations(labels, 2):
            if _share(seen[other.name], known[other.name]) < 0.5:
                foreign = known[other.name] - known[column.name] - _SHAPES.keys()
                yield _swapped(group, where, column, other, seen[column.name], foreign)


def _swapped(
    group: SourceGroup,
    where: str,
    column: Column,
    other: Column,
    values: Counter[str],
    foreign: set[str],
) -> Measure:
    odd_rows, rows = sum(values[value] for value in foreign & values.keys()), values.total()
    finding = (
        f"holds the values of {group.header(other.name)} in {odd_rows:,} of {count(rows, 'row')}, "
        f"so the two look swapped. Check their mapping {group.where_to_check}."
    )
    matters = any(contract.is_vital(group.table, each) for each in (column, other))
    return group.measure(
        rules.COLUMNS_IN_PLACE, column.name, odd_rows, rows, finding, where=where, may_block=matters
    )


def _retyped(
    group: SourceGroup, where: str, column: Column, values: Counter[str], before: Counter[str]
) -> Measure:
    matters = contract.is_vital(group.table, column)
    if before.total() >= ENOUGH_ROWS:
        wrong = {shape for shape in _SHAPES if _share(before, {shape}) < 1 - NEARLY_ALL}
    elif column.kind is Kind.ID:
        wrong = {"a time", "JSON"}
    else:
        # An audit table's labels can be scores or ids, so only history can speak against them.
        wrong = set(_SHAPES) if group.table.is_core and matters else set()
    if column.kind is Kind.ID:
        wrong.discard("a UUID")
    shape = max(sorted(wrong), key=lambda each: values[each], default="")
    odd_rows, rows = sum(values[each] for each in wrong), values.total()
    finding = (
        f"has changed type: it holds {shape} in {odd_rows:,} of {count(rows, 'row')}, so "
        f"{contract.consequence(group.table, column)}. {group.check_mapping}"
    )
    return group.measure(
        rules.COLUMN_TYPES, column.name, odd_rows, rows, finding, where=where, may_block=matters
    )


def _share(values: Counter[str], among: set[str]) -> float:
    return sum(values[value] for value in among & values.keys()) / max(1, values.total())


def vocabulary(group: SourceGroup, before: ValueCounts) -> Iterator[Measure]:
    """A value that recent days have had was reported then, and is not reported again."""
    table = group.table
    for (table_name, name), words in contract.VOCABULARY.items():
        if table_name == table.name and group.has(name):
            # Orgs add channels freely, but a table of unknown types yields no metric.
            is_type = contract.ROW_TYPE.get(table.name) == name
            yield _unknown(group, name, [*words, *before[name]], may_block=is_type)
    if table.name == "steps" and group.has("step_name"):
        reasons = [*END_REASONS, *before["step_name"]]
        yield _unknown(group, "step_name", reasons, among="step_type = 'SESSION_END'")


def _unknown(
    group: SourceGroup, name: str, known: list[str], *, among: str = "true", may_block: bool = False
) -> Measure:
    scan = group.scan(group.parts)
    rows, odd_rows, example = group.con.execute(
        f"""with counted as (
            select
                {schema.clean(group.table[name])} as value,
                value not in {duck.text_list(known)} as is_odd,
                n
            from (select {name}, count(*) as n from {scan} where {among} group by 1)
            where value is not null
        )
        select
            coalesce(sum(n), 0),
            coalesce(sum(n) filter (is_odd), 0),
            min(value) filter (is_odd and regexp_full_match(value, '{_CONSTANT}'))
        from counted"""
    ).fetchall()[0]
    finding = (
        f"has an unknown value{f', such as {example},' if example else ''} in {odd_rows:,} of "
        f"{count(rows, 'row')}. No metric gives it a meaning. If it is not new from Salesforce, "
        f"check the column's mapping {group.where_to_check}."
    )
    return group.measure(rules.KNOWN_VOCABULARY, name, odd_rows, rows, finding, may_block=may_block)
