"""Checks for times that are impossible, backwards, in another zone, or rounded."""

from collections.abc import Iterator

from stdm.catalog import TABLES, Table
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import impossible_times, merging, schema
from stdm.lake.manifest import Delivery, Part
from stdm.lake.store import Lake
from stdm.quality import rules
from stdm.quality.groups import SourceGroup, dated, landed, name_of, sample
from stdm.quality.profile import ZONE_SHIFTS_MS, Segment
from stdm.quality.rules import ENOUGH_ROWS, Measure

_TIMED_TABLES = ("interactions", "messages", "steps")
_QUARTER_HOUR_MS = 900_000


def measure(group: SourceGroup, segment: Segment) -> Iterator[Measure]:
    if group.has("started_at") and group.has("ended_at"):
        yield _backwards(group, segment)
    if segment.every["clocked"]:
        yield _shifted(group, segment)
    if group.table.name in _TIMED_TABLES and not group.lake.home.settings.input.allow_minute_times:
        yield _rounded(group, segment)


def impossible(con: duck.Connection, lake: Lake, delivery: Delivery) -> Iterator[Measure]:
    """Landing has already cleared them. Traces can have them too, so this looks at every source."""
    for table in TABLES.values():
        sources = [s for s in delivery.sources if s.table == table.name and not s.refusal]
        odd = [source for source in sources if any(p.impossible_rows for p in source.parts)]
        rows = sum(source.rows for source in sources)
        if not odd:
            if rows:
                yield Measure(rules.POSSIBLE_TIMES, table.name, None, 0, rows, "")
            continue
        parts = [part for source in odd for part in source.parts if part.impossible_rows]
        query = f"""
            select split_part(noted, '=', 1), count(*), max(split_part(noted, '=', 2))
            from {lake.scan(table, parts)}, unnest(split(_impossible_times, ',')) as cells (noted)
            group by all order by all"""
        for name, odd_rows, example in con.execute(query).fetchall():
            header = odd[0].headers.get(name, table[name].dmo)
            message = (
                f"{name_of(odd)}: {table.label}.{header} is in the future or before "
                f"{impossible_times.EARLIEST.year} in {odd_rows:,} of {count(rows, 'row')}, such "
                f"as {example.split()[0]}, so it is read as no time. If such a time is true, check "
                "this machine's clock and deliver the rows again."
            )
            yield Measure(rules.POSSIBLE_TIMES, table.name, header, odd_rows, rows, message)


def against_turns(group: SourceGroup) -> Iterator[Measure]:
    """One file on a local clock puts steps or messages hours outside their turns."""
    turns, own = TABLES["interactions"], sample(dated(group.parts))
    if group.table.name not in _TIMED_TABLES or not own:
        return
    others = [turns]
    if group.table is turns:
        # Children that come with their turns are judged in their own right.
        arriving = {source.table for source in landed(group.delivery)}
        others = [TABLES[name] for name in _TIMED_TABLES if name not in arriving]
    for other in others:
        if near := [part for part in group.near(own, range(-1, 2)) if part.table == other.name]:
            yield from _apart(group, own, other, near)


def _apart(
    group: SourceGroup, own: list[Part], other: Table, near: list[Part]
) -> Iterator[Measure]:
    """How far rows lie from the other table's rows of the same turn, by file and day."""

    def spans(table: Table, rows: str, extra: str = "") -> str:
        start = schema.clean(table[table.time])
        end = schema.clean(table["ended_at"]) if table.key == "interaction_id" else "null"
        return f"""select hash({schema.clean(table["interaction_id"])}) as turn {extra},
            epoch_ms({start}) as first, epoch_ms(coalesce({end}, {start})) as last
            from {rows} where ({schema.clean(table["interaction_id"])}) is not null"""

    columns = list(dict.fromkeys([other.key, "interaction_id", other.time, "ended_at"]))
    theirs = f"({merging.latest(other, group.lake.scan(other, near), columns)})"
    ours = spans(group.table, group.scan(own), f", _source, {schema.day(group.table)} as day")
    groups = group.con.execute(
        f"""select _source, day, count(*) filter (is_apart), count(*), avg(ahead) filter (is_apart)
        from (
            select _source, day, ours.first - theirs.first as ahead,
                greatest(ours.first - theirs.last, theirs.first - ours.last) {ZONE_SHIFTS_MS}
                    as is_apart
            from ({ours}) as ours inner join ({spans(other, theirs)}) as theirs using (turn)
            where ahead is not null
        )
        group by grouping sets ((_source), (_source, day)) order by _source, day nulls first"""
    ).fetchall()
    names = {source.number: source.name for source in group.sources}
    for number, day, odd_rows, rows, ahead_ms in groups:
        finding = (
            f"is {_in_hours(ahead_ms or 0)} the same turn in {other.label}, in {odd_rows:,} of "
            f"{count(rows, 'pair')} of rows, so one of the two is on a local clock and waiting "
            "could not be explained. Export both in UTC, or run the local file on its own with "
            "clock_zone set under [input] in stdm.toml."
        )
        yield group.measure(
            rules.SAME_CLOCK,
            group.table.time,
            odd_rows,
            rows,
            finding,
            where=f"{names[number]}, on {day}" if day and not group.is_pulled else names[number],
            # Turns that meet shifted children in the lake may well be the sound ones.
            may_block=other.key == "interaction_id",
        )


def _in_hours(ahead_ms: float) -> str:
    hours = round(ahead_ms / _QUARTER_HOUR_MS) / 4
    return f"{abs(hours):g} h {'ahead of' if hours > 0 else 'behind'}"


def _backwards(group: SourceGroup, segment: Segment) -> Measure:
    odd_rows, rows = segment.every["backwards"], segment.every["filled ended_at"]
    finding = (
        f"is before the start in {odd_rows:,} of {count(rows, 'row')}, which leaves them without "
        f"a duration. If it is most rows, it is swapped with {group.header('started_at')}: check "
        f"their mapping {group.where_to_check}."
    )
    return group.measure(
        rules.END_AFTER_START, "ended_at", odd_rows, rows, finding, where=segment.where
    )


def _shifted(group: SourceGroup, segment: Segment) -> Measure:
    odd_rows, rows = segment.every["shifted"], segment.every["clocked"]
    finding = (
        f"is {_in_hours(segment.every['shift_ms'] / max(1, odd_rows))} the time in the session's "
        f"id in {odd_rows:,} of {count(rows, 'row')}, so rows would fall in the wrong hours and "
        "days. It looks like local time labelled as UTC: set clock_zone under [input] in "
        f"stdm.toml to that clock's zone (it is now {group.lake.home.settings.input.clock_zone})."
    )
    return group.measure(
        rules.UTC_CLOCK, group.table.time, odd_rows, rows, finding, where=segment.where
    )


def _rounded(group: SourceGroup, segment: Segment) -> Measure:
    """It blocks only as a change: rounded times would replace exact ones and bend every trend."""
    every, before = segment.every, segment.before
    odd_rows, rows = every["without_ms"], every["without_ms"] + every["with_ms"]
    finding = (
        f"is cut to whole seconds in {odd_rows:,} of {count(rows, 'row')}, so durations and TTFR "
        "would be up to a second out. Export times with their milliseconds, or set "
        "allow_minute_times = true under [input] in stdm.toml."
    )
    return group.measure(
        rules.PRECISE_TIMES,
        group.table.time,
        odd_rows,
        rows,
        finding,
        where=segment.where,
        may_block=before["with_ms"] >= max(ENOUGH_ROWS, 9 * before["without_ms"]),
    )
