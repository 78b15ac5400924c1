"""Checks for blank columns. Only new rows count, since a blank erases nothing."""

from collections.abc import Iterator

from stdm.catalog import Column, Kind
from stdm.catalog.tracing import ACTION_TYPES
from stdm.common.wording import count
from stdm.quality import contract, rules
from stdm.quality.groups import SourceGroup
from stdm.quality.profile import Segment
from stdm.quality.rules import Measure

# Some agents give their turns no id, and one session of theirs can fill a small delivery.
_MOST_WITHOUT_A_TURN = 200


def measure(group: SourceGroup, segment: Segment) -> Iterator[Measure]:
    links = {link.column for link in group.table.links}
    for column in group.columns():
        if column.name in links and column.is_required and _needs_parent(group, segment, column):
            yield _parent_key(group, segment, column)
            if not segment.new[f"written {column.name}"]:
                continue
        if _is_due(group, segment, column):
            yield _filled(group, segment, column)


def _needs_parent(group: SourceGroup, segment: Segment, column: Column) -> bool:
    """Not every audit row comes from a session, so there it must be a newly blank column."""
    name, before = f"written {column.name}", segment.before
    return group.table.is_core or (not segment.new[name] and before[name] > before["rows"] / 2)


def _is_due(group: SourceGroup, segment: Segment, column: Column) -> bool:
    place = (group.table.name, column.name)
    if place == ("steps", "error") or place in contract.FILLED_LATER:
        return False
    if column.name == "interaction_id":
        return segment.new["rows"] >= _MOST_WITHOUT_A_TURN
    is_prompt = column.kind is Kind.TEXT and not contract.is_vital(group.table, column)
    return not is_prompt or group.lake.home.settings.org.pull_prompts


def _parent_key(group: SourceGroup, segment: Segment, column: Column) -> Measure:
    rows = segment.new["rows"]
    empty = rows - segment.new[f"written {column.name}"]
    finding = (
        f"is empty in {empty:,} of {count(rows, 'new row')}, so "
        f"{contract.consequence(group.table, column)}. {group.check_mapping}"
    )
    return group.measure(rules.PARENT_KEYS, column.name, empty, rows, finding, where=segment.where)


def _filled(group: SourceGroup, segment: Segment, column: Column) -> Measure:
    """A column is held to the contract where that promises a value, and else to its past."""
    new, place, name = segment.new, (group.table.name, column.name), f"filled {column.name}"
    row_types = segment.before.types_with(name)
    if place == ("steps", "output"):
        row_types &= set(ACTION_TYPES)
    is_promised = contract.is_always_filled(group.table, column)
    if is_promised or place == ("sessions", "channel"):
        rows, filled = new["rows"], new[name]
        due = new[f"due {column.name}"] if place in contract.DUE else rows
    else:
        rows = due = new.among(row_types, "rows")
        filled = new.among(row_types, name)
        if place == ("steps", "output"):
            rows = due = rows - new.among(row_types, "error_without_output")
    noun = "new action" if place == ("steps", "output") else "new row"
    finding = (
        f"has a value in {filled:,} of {count(rows, noun)}"
        f"{', though nearly all earlier ones had one' if row_types else ''}, so "
        f"{contract.consequence(group.table, column)}. {group.check_mapping}"
    )
    return group.measure(
        rules.FILLED_COLUMNS,
        column.name,
        max(0, due - filled),
        due,
        finding,
        where=segment.where,
        may_block=is_promised or (bool(row_types) and contract.is_vital(group.table, column)),
    )
