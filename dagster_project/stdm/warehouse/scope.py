"""What a run must recompute, and the sources through which dbt sees exactly that.

The warehouse remembers on which lake days each unit has rows. So the work reads a window of days:
those of the new rows, widened until it holds every row of every unit that they touch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property
from itertools import groupby
from math import inf
from zoneinfo import ZoneInfo

from stdm.catalog import TABLES, Table
from stdm.common import duck
from stdm.lake import freshness, schema
from stdm.lake.manifest import UNDATED, Part
from stdm.lake.store import Lake
from stdm.warehouse import routing
from stdm.warehouse.routing import DATABASE, UNIT_INDEX

ROWS_PER_MB = 4000
"""What a pass can join without spilling much, for each MB that DuckDB may use."""
UNIT_DAYS = "_stdm.unit_days"
UNITS = f"{DATABASE}.run.units"
_COVERED_DAYS = "_stdm.covered_days"
_AWAITED = "_stdm.awaited"
"""For each unit that is not a session, the ids whose arrival could make it part of one."""
_AWAITS = f"""(
    select unit_id, unnest(awaits, recursive := true)
    from {UNIT_INDEX} semi join {UNITS} using (unit_id)
)"""


@dataclass(frozen=True)
class Pass:
    built: list[Part]
    new: list[Part]
    is_last: bool
    published_batch: int
    """The last batch that was built before this build's first pass."""


def passes(lake: Lake, built_batch: int) -> Iterator[Pass]:
    """Split a large build by whole days, to bound its memory. There is always at least one pass.

    Each is built as if its days had just been delivered, so the split changes only the cost.
    """
    parts = [part for table in TABLES.values() for part in lake.parts(table)]
    built = [part for part in parts if part.batch <= built_batch]
    waiting = sorted((part for part in parts if part.batch > built_batch), key=_pass_order)
    max_rows = ROWS_PER_MB * lake.home.settings.memory_mb
    new: list[Part] = []
    for _, group in groupby(waiting, key=_pass_order):
        day = list(group)
        rows = sum(part.rows for part in new)
        # The few rows that spill over a midnight are not worth a pass of their own.
        if rows + sum(part.rows for part in day) > max_rows and rows > max_rows / 4:
            yield Pass(built, new, is_last=False, published_batch=built_batch)
            built, new = built + new, []
        new += day
    yield Pass(built, new, is_last=True, published_batch=built_batch)


def _pass_order(part: Part) -> str:
    """Lookup tables and undated rows go in the first pass, because any day can refer to them."""
    return "" if part.day == UNDATED or TABLES[part.table].is_lookup else part.day


@dataclass
class Scope:
    con: duck.Connection
    lake: Lake
    current: Pass

    def __post_init__(self) -> None:
        self.con.execute(f"""
            detach database if exists {DATABASE};
            attach ':memory:' as {DATABASE};
            create schema {DATABASE}.run;
            create schema {DATABASE}.lake;
            create table {UNITS} (unit_id varchar);
            create schema if not exists _stdm;
            create table if not exists {UNIT_DAYS} (unit_id varchar, day date);
            create table if not exists {_AWAITED} (unit_id varchar, tbl varchar, id varchar);
        """)

    def touch(self, units: str) -> None:
        """Recompute the units that this query selects."""
        self.con.execute(f"insert into {UNITS} ({units}) except (from {UNITS})")

    def open(self, as_of: datetime) -> None:
        """Add the units that new rows touch, and define dbt's sources."""
        self._touch_awaiting()
        self._touch_newly_covered()
        new_days = {p.day for t in TABLES.values() if not t.is_lookup for p in self._new[t.name]}
        # A session that crosses midnight is the usual reason to widen, so start wide enough.
        wanted = {UNDATED, *new_days} | _with_neighbours(new_days) | self._days_of_units()
        wanted |= self._days_of_earlier_versions(wanted)
        stored_days = {part.day for part in self.current.built}
        window: set[str] = set()
        while not window or (wanted & stored_days) - window:
            window |= wanted
            self._route(window)
            wanted = self._days_of_units() | self._days_of_missing_rows(window)
        self._record(as_of)

    def sessions(self) -> str:
        """A query of the sessions among the units."""
        return f"select unit_id from {UNIT_INDEX} where awaits is null intersect from {UNITS}"

    def _built(self, table: Table) -> list[Part]:
        return [part for part in self.current.built if part.table == table.name]

    @cached_property
    def _new(self) -> dict[str, list[Part]]:
        """The files not built yet, and the built ones that refer to a new lookup row."""
        new: dict[str, list[Part]] = {}
        for table in TABLES.values():
            new[table.name] = [part for part in self.current.new if part.table == table.name]
            for link in (link for link in table.lookups if new[link.table]):
                built = [part for part in self._built(table) if part not in new[table.name]]
                keys = self._ids(TABLES[link.table], routing.target(link), new[link.table])
                refers = f"{schema.clean(table[link.column])} in ({keys})"
                new[table.name] += self.lake.holding(self.con, table, built, refers)
        return new

    def _ids(self, table: Table, column: str, parts: list[Part]) -> str:
        return f"select {_cell(table, column)} from {self.lake.scan(table, parts)}"

    def _touch_awaiting(self) -> None:
        """Recompute the units whose missing parent has now arrived."""
        links = [link for table in TABLES.values() for link in table.parents]
        for name in duck.values(self.con, f"select distinct tbl from {_AWAITED}"):
            table = TABLES[name]
            targets = {table.key, *(routing.target(link) for link in links if link.table == name)}
            for column in targets if self._new[name] else ():
                ids = self._ids(table, column, self._new[name])
                self.touch(f"select unit_id from {_AWAITED} where tbl = '{name}' and id in ({ids})")

    def _touch_newly_covered(self) -> None:
        """Once a day has messages or steps, its sessions without any go from unknown to zero."""
        rows = [
            {"source_table": table, "covered_day": day}
            for table in freshness.UNKNOWN_WITHOUT
            for day in freshness.days_with(self.lake, table)
        ]
        types = {"source_table": "varchar", "covered_day": "date"}
        now, before = f"{DATABASE}.run.covered_days", _COVERED_DAYS
        self.con.execute(f"""
            create table {now} as {duck.rows_query(rows, types)};
            create table if not exists {before} as from {now};
        """)
        changed = f"(from {now} except from {before}) union (from {before} except from {now})"
        self.touch(f"select unit_id from {UNIT_DAYS} semi join ({changed}) on day = covered_day")
        self.con.execute(f"create or replace table {before} as from {now}")

    def _route(self, window: set[str]) -> None:
        routing.begin(self.con)
        for table in TABLES.values():
            new = self._new[table.name]
            others = set(self._built(table)).difference(new)
            old = [part for part in others if table.is_lookup or part.day in window]
            routing.route(self.con, self.lake, table, old, new)
        self.touch(f"select unit_id from {UNIT_INDEX} where is_new")
        for table in TABLES.values():
            names = dict.fromkeys([*routing.text_free_columns(table), "session_id", "unit_id"])
            self.con.execute(f"""
                create or replace view {DATABASE}.lake.{table.name} as
                select {", ".join(map(duck.identifier, names))}
                from ({routing.gather(self.con, table, UNITS)})""")

    def _days_of_units(self) -> set[str]:
        days = f"select distinct day from {UNIT_DAYS} semi join {UNITS} using (unit_id)"
        return {day.isoformat() for day in duck.values(self.con, days) if day}

    def _days_of_earlier_versions(self, window: set[str]) -> set[str]:
        """Find the new rows' keys on other days, where a correction changed both parent and time.

        No version of a row can land before the row happens, so older files are skipped.
        """
        days = set()
        for table in (table for table in TABLES.values() if not table.is_lookup):
            new = self._new[table.name]
            since = min(_with_neighbours({part.day for part in new}), default=UNDATED)
            built = [p for p in self._built(table) if p.batch <= self.current.published_batch]
            # A compacted file has the date of its first landing, but the batch of its last.
            first = min((p.batch for p in built if str(p.landed_on) >= since), default=inf)
            outside = [part for part in built if part.batch >= first and part.day not in window]
            is_new = f"{schema.key(table)} in ({self._ids(table, table.key, new)})"
            days |= {part.day for part in self.lake.holding(self.con, table, outside, is_new)}
        return days

    def _days_of_missing_rows(self, window: set[str]) -> set[str]:
        """Search the rest of the lake, by id alone, for what touched rows need to be routed."""
        missing = f"{_AWAITS} where is_missing and id is not null"
        days = set()
        for name, column in self.con.sql(f"select distinct tbl, target from {missing}").fetchall():
            table = TABLES[name]
            outside = [part for part in self._built(table) if part.day not in window]
            is_sought = f"{_cell(table, column)} in (select id from {missing} and tbl = '{name}')"
            days |= {part.day for part in self.lake.holding(self.con, table, outside, is_sought)}
        return days

    def _record(self, as_of: datetime) -> None:
        """Store each unit's days, and give dbt the dates and the clock."""
        days = self._days_of_units()
        self.con.execute(f"""
            delete from {UNIT_DAYS} where unit_id in (from {UNITS});
            insert into {UNIT_DAYS}
            select distinct unit_id, day from {UNIT_INDEX} semi join {UNITS} using (unit_id)
            order by day;
            delete from {_AWAITED} where unit_id in (from {UNITS});
            insert into {_AWAITED}
            select distinct unit_id, tbl, id from {_AWAITS} where id is not null;
        """)
        dates = _local_dates(days | self._days_of_units(), self.lake.home.settings.time_zone)
        self.con.execute(f"""
            create table {DATABASE}.run.dates as
            select unnest({duck.text_list(sorted(dates))})::date as touched_date;
            create table {DATABASE}.run.clock as select {duck.timestamp(as_of)} as as_of;
        """)


def _cell(table: Table, column: str) -> str:
    return schema.key(table) if column == table.key else schema.clean(table[column])


def _with_neighbours(days: set[str]) -> set[str]:
    dated = [date.fromisoformat(day) for day in days - {UNDATED}]
    return {(day + timedelta(days=step)).isoformat() for day in dated for step in (-1, 0, 1)}


def _local_dates(days: set[str], zone: str) -> set[date]:
    """The dates in the reporting zone that these UTC days overlap."""
    return {
        datetime.combine(date.fromisoformat(day), edge, UTC).astimezone(ZoneInfo(zone)).date()
        for day in days
        for edge in (time.min, time.max)
    }
