"""What a run must recompute, and the sources through which dbt sees exactly that.

The warehouse remembers on which lake days each unit has rows. So the work reads a window of days:
those of the new rows, widened until it holds every row of every unit that they touch.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from stdm import duck
from stdm.catalog import TABLES
from stdm.lake import schema
from stdm.lake.manifest import UNDATED, Part
from stdm.lake.store import Lake
from stdm.warehouse import routing
from stdm.warehouse.routing import SIGHTINGS
from stdm.warehouse.sources import DATABASE, text_free_columns

UNIT_DAYS = "_stdm.unit_days"
UNITS = f"{DATABASE}.run.units"


@dataclass
class Scope:
    con: duck.Connection
    lake: Lake
    built_batch: int

    def __post_init__(self) -> None:
        self.con.execute(f"""
            attach ':memory:' as {DATABASE};
            create schema {DATABASE}.run;
            create schema {DATABASE}.lake;
            create table {UNITS} (unit_id varchar);
            create schema if not exists _stdm;
            create table if not exists {UNIT_DAYS} (unit_id varchar, day date, is_waiting boolean);
        """)

    def touch(self, units: str) -> None:
        """Recompute the units that this query selects."""
        self.con.execute(f"insert into {UNITS} ({units}) except (from {UNITS})")

    def open(self, as_of: datetime) -> None:
        """Add the units that new rows touch, and define dbt's sources."""
        new_days = {p.day for t in TABLES.values() for p in self.lake.parts(t) if self._is_new(p)}
        # A session that crosses midnight is the usual reason to widen, so start wide enough.
        wanted = {UNDATED} | _with_neighbours(new_days) | self._days_of_units()
        stored_days = {part.day for part in self.lake.manifest.parts}
        window: set[str] = set()
        while not window or (wanted & stored_days) - window:
            window |= wanted
            self._route(window)
            wanted = self._days_of_units() | self._days_of_missing_rows(window)
        self._define_sources(as_of)

    def session_count(self) -> int:
        sessions = f"select distinct unit_id from {SIGHTINGS} where not is_waiting"
        return int(
            duck.scalar(self.con, f"select count(*) from ({sessions} intersect from {UNITS})")
        )

    def _is_new(self, part: Part) -> bool:
        return part.batch > self.built_batch

    def _route(self, window: set[str]) -> None:
        routing.begin(self.con)
        for table in TABLES.values():
            parts = [part for part in self.lake.parts(table) if part.day in window]
            old = [part for part in parts if not self._is_new(part)]
            new = [part for part in parts if self._is_new(part)]
            routing.route(self.con, self.lake, table, old, new)
            if new and self.built_batch:
                # A new row can be the parent that others wait for, or a version of a lone row.
                keys = f"select {schema.key(table)} from {self.lake.scan(table, new)}"
                self.touch(
                    f"select unit_id from {UNIT_DAYS} where is_waiting and unit_id in ({keys})"
                )
        self.touch(f"select unit_id from {SIGHTINGS} where is_new")

    def _days_of_units(self) -> set[str]:
        days = f"select distinct day from {UNIT_DAYS} semi join {UNITS} using (unit_id)"
        return {day.isoformat() for day in duck.values(self.con, days) if day}

    def _days_of_missing_rows(self, window: set[str]) -> set[str]:
        """Search the rest of the lake, by key alone, for what new rows need to be routed."""
        needs: dict[str, list[str]] = {name: [] for name in TABLES}
        lacking = self.con.execute(
            "select source_table, bool_or(lacks_parent), bool_or(lacks_time_and_parent) "
            f"from {SIGHTINGS} group by all"
        )
        for name, lacks_parent, lacks_both in lacking.fetchall():
            for ancestor in routing.ancestors(TABLES[name]) if lacks_parent else ():
                needs[ancestor].append(f"(source_table = '{name}' and lacks_parent)")
            if lacks_both:
                needs[name].append(f"(source_table = '{name}' and lacks_time_and_parent)")
        days = set()
        for name, conditions in needs.items():
            table = TABLES[name]
            outside = [p for p in self.lake.parts(table) if conditions and p.day not in window]
            ids = f"select unit_id from {SIGHTINGS} where {' or '.join(conditions)}"
            holding = self.lake.holding(self.con, table, outside, f"{schema.key(table)} in ({ids})")
            days |= {part.day for part in holding}
        return days

    def _define_sources(self, as_of: datetime) -> None:
        for table in TABLES.values():
            columns = dict.fromkeys([*text_free_columns(table), "session_id", "unit_id"])
            # On a first build every unit is touched, and the join would only cost time.
            only_touched = f"semi join {UNITS} using (unit_id)" if self.built_batch else ""
            self.con.execute(
                f"create view {DATABASE}.lake.{table.name} as "
                f"select {', '.join(map(duck.identifier, columns))} "
                f"from {routing.SCHEMA}.{table.name}_rows {only_touched}"
            )
        days = self._days_of_units()
        self.con.execute(f"""
            delete from {UNIT_DAYS} where unit_id in (from {UNITS});
            insert into {UNIT_DAYS}
            select unit_id, day, bool_or(is_waiting) from {SIGHTINGS}
            semi join {UNITS} using (unit_id) group by all order by day;
        """)
        dates = _local_dates(days | self._days_of_units(), self.lake.home.settings.time_zone)
        self.con.execute(f"""
            create table {DATABASE}.run.dates as
            select unnest({duck.text_list(sorted(dates))})::date as touched_date;
            create table {DATABASE}.run.clock as
            select {duck.literal(as_of.isoformat())}::timestamptz::timestamp as as_of;
        """)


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
