"""Columns that are there but say nothing. Only new rows count, since a blank erases nothing."""

from collections.abc import Iterator

from stdm.catalog import Column, Kind
from stdm.catalog.tracing import ACTION_TYPES
from stdm.common.wording import count
from stdm.quality import contract, rules
from stdm.quality.lots import Lot
from stdm.quality.rules import Measure
from stdm.quality.stretches import Stretch

# Some agents give their turns no id, and one session of theirs can fill a small delivery.
_MOST_WITHOUT_A_TURN = 200


def measure(lot: Lot, stretch: Stretch) -> Iterator[Measure]:
    links = {link.column for link in lot.table.links}
    for column in lot.columns():
        if column.name in links and column.is_required and _needs_parent(lot, stretch, column):
            yield _parent_key(lot, stretch, column)
            if not stretch.new[f"written {column.name}"]:
                continue
        if _is_due(lot, stretch, column):
            yield _filled(lot, stretch, column)


def _needs_parent(lot: Lot, stretch: Stretch, column: Column) -> bool:
    """Not every audit row comes from a session, so there it takes a column that fell silent."""
    name, before = f"written {column.name}", stretch.before
    return lot.table.is_core or (not stretch.new[name] and before[name] > before["rows"] / 2)


def _is_due(lot: Lot, stretch: Stretch, column: Column) -> bool:
    place = (lot.table.name, column.name)
    if place == ("steps", "error") or place in contract.FILLED_LATER:
        return False
    if column.name == "interaction_id":
        return stretch.new["rows"] >= _MOST_WITHOUT_A_TURN
    is_prompt = column.kind is Kind.TEXT and not contract.is_vital(lot.table, column)
    return not is_prompt or lot.lake.home.settings.org.pull_prompts


def _parent_key(lot: Lot, stretch: Stretch, column: Column) -> Measure:
    rows = stretch.new["rows"]
    empty = rows - stretch.new[f"written {column.name}"]
    finding = (
        f"is empty in {empty:,} of {count(rows, 'new row')}, so "
        f"{contract.consequence(lot.table, column)}. {contract.CHECK_MAPPING}"
    )
    return lot.measure(rules.PARENT_KEYS, column.name, empty, rows, finding, where=stretch.where)


def _filled(lot: Lot, stretch: Stretch, column: Column) -> Measure:
    """A column is held to the contract where that promises a value, and else to its past."""
    new, place, name = stretch.new, (lot.table.name, column.name), f"filled {column.name}"
    steady = stretch.before.steady(name)
    if place == ("steps", "output"):
        steady &= set(ACTION_TYPES)
    is_promised = contract.is_always_filled(lot.table, column)
    if is_promised or place == ("sessions", "channel"):
        rows, filled = new["rows"], new[name]
        due = new[f"due {column.name}"] if place in contract.DUE else rows
    else:
        rows = due = new.among(steady, "rows")
        filled = new.among(steady, name)
        if place == ("steps", "output"):
            rows = due = rows - new.among(steady, "error_without_output")
    noun = "new action" if place == ("steps", "output") else "new row"
    finding = (
        f"has a value in {filled:,} of {count(rows, noun)}"
        f"{', though nearly all earlier ones had one' if steady else ''}, so "
        f"{contract.consequence(lot.table, column)}. {contract.CHECK_MAPPING}"
    )
    return lot.measure(
        rules.FILLED_COLUMNS,
        column.name,
        max(0, due - filled),
        due,
        finding,
        where=stretch.where,
        may_block=is_promised or (bool(steady) and contract.is_vital(lot.table, column)),
    )
