"""Placing local times in the hour that comes twice when clocks go back.

Landing reads such a time as the second of the two. It moves to the first if that is not before
what it follows: its row's start, its turn's, or its session's.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from stdm.catalog import TABLES, Kind, Table
from stdm.common import duck
from stdm.lake import merging, schema
from stdm.lake.manifest import ASIDE, UNDATED
from stdm.lake.store import Lake

_DAY, _QUARTER_HOUR = timedelta(days=1), timedelta(minutes=15)
# A message can be stamped a little before its turn, and a session before its id is made.
_SLACK = "interval 5 minute"


def resolve(con: duck.Connection, lake: Lake) -> None:
    """Correct the pending files. Parents come first, so each table builds on corrected ones."""
    zone = ZoneInfo(lake.home.settings.input.clock_zone)
    days = {part.day for part in lake.manifest.pending_parts} - {ASIDE, UNDATED}
    midnights = {datetime.fromisoformat(day).replace(tzinfo=UTC) for day in days}
    # A row that starts before midnight can end in the next day's repeated hour.
    for midnight in sorted(midnights | {each + _DAY for each in midnights}):
        if change := _ClockChange.on(midnight, zone):
            for table in TABLES.values():
                _resolve_table(con, lake, table, change)


@dataclass(frozen=True)
class _ClockChange:
    at: datetime
    set_back: timedelta

    @classmethod
    def on(cls, midnight: datetime, zone: ZoneInfo) -> "_ClockChange | None":
        def offset(time: datetime) -> timedelta:
            return time.astimezone(zone).utcoffset() or timedelta()

        for time in (midnight + n * _QUARTER_HOUR for n in range(_DAY // _QUARTER_HOUR)):
            if (set_back := offset(time - _QUARTER_HOUR) - offset(time)) > timedelta():
                return cls(time, set_back)
        return None

    @property
    def days(self) -> set[str]:
        return {(self.at + n * _DAY).date().isoformat() for n in (-1, 0, 1)}

    @property
    def interval(self) -> str:
        return f"interval {self.set_back.seconds} second"

    @property
    def end(self) -> str:
        """When the repeated hour is over."""
        return duck.timestamp(self.at + self.set_back)

    def is_ambiguous(self, time: str) -> str:
        return f"(_is_local_time and {time} >= {duck.timestamp(self.at)} and {time} < {self.end})"

    def first_after(self, time: str, follows: str) -> str:
        first = f"{time} - {self.interval}"
        return f"if({self.is_ambiguous(time)} and {first} >= {follows} - {_SLACK}, {first}, {time})"


def _resolve_table(con: duck.Connection, lake: Lake, table: Table, change: _ClockChange) -> None:
    names = [column.name for column in table.of_kind(Kind.TIME)]
    near = [
        p for p in lake.manifest.pending_parts if p.table == table.name and p.day in change.days
    ]
    for part in lake.holding(con, table, near, " or ".join(map(change.is_ambiguous, names))):
        start = change.first_after(table.time, _follows(lake, table, change))
        times = {name: change.first_after(name, "start") for name in names} | {table.time: "start"}
        cells = ", ".join(f"{time} as {name}" for name, time in times.items())
        moved = " or ".join(f"{time} <> {name}" for name, time in times.items())
        query = f"""
            select * exclude (start) replace (
                {cells}, if({moved}, hash(_hash, {", ".join(times.values())}), _hash) as _hash
            )
            from (select *, {start} as start from {lake.scan(table, [part])})"""
        lake.redate(con, part, query)


def _follows(lake: Lake, table: Table, change: _ClockChange) -> str:
    """SQL for the best known time that a row does not start before."""

    def start_of(parent: Table) -> str:
        parts = (*lake.parts(parent), *lake.manifest.pending_parts)
        rows = lake.scan(
            parent, (p for p in parts if p.table == parent.name and p.day in change.days)
        )
        return f"""(select max(parent_start) from (
            select {schema.key(parent)} as parent_id, started_at as parent_start
            from ({merging.latest(parent, rows, [parent.key, "started_at"])})
        ) where parent_id = {schema.clean(table[parent.key])})"""

    clues = []
    if "interaction_id" in table and table.key != "interaction_id":
        clues.append(start_of(TABLES["interactions"]))
    if table.name in ("interactions", "steps"):
        # These are short, so an end past the repeated hour, or well before the start, settles it.
        clues.append(f"""case
            when ended_at >= {change.end} then started_at
            when ended_at < started_at - {change.interval} / 2 then started_at - {change.interval}
        end""")
    if "session_id" in table:
        clues.append(f"epoch_ms({schema.session_made_ms(table)})")
        if table.key != "session_id":
            clues.append(start_of(TABLES["sessions"]))
    return f"coalesce({', '.join([*clues, 'null::timestamp'])})"
