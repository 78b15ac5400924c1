"""Counts a group's rows by file, day and type, in one pass that reads no payload."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from stdm.catalog import Column, Kind
from stdm.common import duck
from stdm.lake import schema
from stdm.lake.manifest import UNDATED, Part
from stdm.quality import contract
from stdm.quality.groups import SourceGroup, landed
from stdm.quality.rules import ENOUGH_ROWS, PARENT_KEYS

_MINUTE_MS = 60_000
# Zones are from half an hour to 14 hours off. Healthy sessions start seconds after their id.
ZONE_SHIFTS_MS = f"between {25 * _MINUTE_MS} and {15 * 60 * _MINUTE_MS}"

_HAS_ERROR = "error_message <> 'None'"
_OF_STEPS = {
    # A step that gives an error owes no output, and its output owes no status.
    "error_without_output": f"count_if({_HAS_ERROR} and output_bytes is null)",
    "error_without_status": (
        f"count_if({_HAS_ERROR} and output_bytes is not null and payload_status is null)"
    ),
    "with_status": "count(payload_status)",
    "failed": "count_if(payload_status <> 'success')",
    "failed_with_error": "count_if(payload_status <> 'success' and error_bytes is not null)",
    "payload_as_error": "count_if(starts_with(error_message, 'Data with no error message'))",
}


@dataclass(frozen=True)
class Bucket:
    """The counts for one file, day and type of row."""

    source: int
    day: str
    row_type: str
    is_new: bool
    """Its rows' keys are not in the lake yet."""
    counts: Counter[str]


class Tally:
    """The sum of some buckets."""

    def __init__(self, buckets: Iterable[Bucket], start: "Tally | None" = None) -> None:
        self.by_type: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row_type, counts in start.by_type.items() if start else ():
            self.by_type[row_type].update(counts)
        for bucket in buckets:
            self.by_type[bucket.row_type].update(bucket.counts)

    def __getitem__(self, name: str) -> int:
        return sum(counts[name] for counts in self.by_type.values())

    def among(self, row_types: Iterable[str], name: str) -> int:
        return sum(self.by_type[each][name] for each in row_types if each in self.by_type)

    def types_with(self, name: str, share: float = 0.9) -> set[str]:
        """The types of row of which nearly every one counts towards `name`."""
        return {
            row_type
            for row_type, counts in self.by_type.items()
            if counts[name] >= max(ENOUGH_ROWS, share * counts["rows"])
        }


@dataclass(frozen=True)
class Segment:
    where: str
    every: Tally
    new: Tally
    """The rows that the lake lacks. A blank in any other erases nothing."""
    before: Tally
    """History, and the group's own earlier days."""


def segments(group: SourceGroup, buckets: list[Bucket], history: list[Bucket]) -> Iterator[Segment]:
    """The whole, each file, each day and the last 2, 4, 8... days, so good rows hide no bad."""

    def segment(where: str, some: list[Bucket], before: Tally) -> Segment:
        return Segment(where, Tally(some), Tally(c for c in some if c.is_new), before)

    before = Tally(history)
    yield segment(group.name, buckets, before)
    if len(group.sources) > 1 and not group.is_pulled:
        for source in group.sources:
            yield segment(source.name, [c for c in buckets if c.source == source.number], before)

    by_day: dict[str, list[Bucket]] = {}
    for bucket in sorted(buckets, key=lambda bucket: bucket.day):
        if bucket.day != UNDATED:
            by_day.setdefault(bucket.day, []).append(bucket)
    days = list(by_day) if len(by_day) > 1 else []
    for at, day in enumerate(days):
        yield segment(f"{group.name}, on {day}", by_day[day], before)
        days_left = len(days) - at
        if at and days_left > 1 and days_left.bit_count() == 1:
            rest = [bucket for later in days[at:] for bucket in by_day[later]]
            yield segment(f"{group.name}, from {day}", rest, before)
        before = Tally((bucket for bucket in by_day[day] if bucket.is_new), before)


def of_delivery(group: SourceGroup) -> list[Bucket]:
    counts = _fills(group, group.columns()) | _times(group) | _clock(group)
    for column in group.columns():
        if due := contract.DUE.get((group.table.name, column.name)):
            counts[f"due {column.name}"] = due
    return _count(group, group.parts, counts, _is_new(group))


def of_history(group: SourceGroup) -> list[Bucket]:
    return _count(
        group, group.history, _fills(group, list(group.table.columns)) | _times(group), "false"
    )


def _count(
    group: SourceGroup, parts: list[Part], counts: dict[str, str], is_new: str
) -> list[Bucket]:
    if not parts:
        return []
    table, row_type = group.table, "null"
    if column := contract.ROW_TYPE.get(table.name):
        known = ", ".join(map(duck.literal, contract.VOCABULARY[table.name, column]))
        row_type = f"case when {column} in ({known}) then {column} end"
    rows = group.con.execute(
        f"""select _source, {schema.event_date(table)}, {row_type}, {is_new},
            {", ".join(counts.values())}
        from {group.scan(parts)} group by 1, 2, 3, 4"""
    ).fetchall()
    return [
        Bucket(
            source,
            str(day or UNDATED),
            kind or "",
            bool(new),
            Counter({name: int(n) for name, n in zip(counts, numbers, strict=True) if n}),
        )
        for source, day, kind, new, *numbers in rows
    ]


def _is_new(group: SourceGroup) -> str:
    days = {part.day for part in group.parts}
    # A repeat is on its original's day, unless it has lost its time. Looking on every day costs
    # what history does, so it is not done for a few rows, which could block nothing.
    is_anywhere = sum(p.rows for p in group.parts if p.day == UNDATED) >= PARENT_KEYS.least_to_block
    held = [p for p in group.lake.parts(group.table) if p.day in days or is_anywhere]
    key = f"hash({schema.key(group.table)})"
    return f"{key} not in (select {key} from {group.scan(held)})" if held else "true"


def _fills(group: SourceGroup, columns: list[Column]) -> dict[str, str]:
    counts = {"rows": "count(*)"} | (_OF_STEPS if group.table.name == "steps" else {})
    for column in columns:
        counts[f"filled {column.name}"] = f"count_if({schema.is_filled(column)})"
        if column.is_required and (column.kind is Kind.ID or column.name == "error"):
            # NOT_SET shows that the column is still fed. A null does not.
            counts[f"written {column.name}"] = f'count("{column.name}")'
    return counts


def _times(group: SourceGroup) -> dict[str, str]:
    table = group.table
    ms = f"epoch_ms({schema.clean(table[table.time])})"
    counts = {
        "with_ms": f"count_if({ms} % 1000 <> 0)",
        "without_ms": f"count_if({ms} % 1000 = 0 and {ms} % {_MINUTE_MS} <> 0)",
    }
    if "started_at" in table and "ended_at" in table:
        counts["backwards"] = f"count_if(({schema.clean(table['ended_at'])}) < started_at)"
    return counts


def _clock(group: SourceGroup) -> dict[str, str]:
    """Compares each row's time with the one in its session's id."""
    table = group.table
    is_sessions = table.key == "session_id"
    has_sessions = any(s.table == "sessions" and s.rows for s in landed(group.delivery))
    if not group.has("session_id") or (has_sessions and not is_sessions):
        return {}
    ahead = f"(epoch_ms({schema.clean(table[table.time])}) - {schema.session_made_ms(table)})"
    # Any other row can come hours into its session, but never before it.
    is_shifted = f"abs({ahead}) {ZONE_SHIFTS_MS}" if is_sessions else f"-{ahead} {ZONE_SHIFTS_MS}"
    return {
        "clocked": f"count({ahead})",
        "shifted": f"count_if({is_shifted})",
        "shift_ms": f"sum(if({is_shifted}, {ahead}, 0))",
    }
