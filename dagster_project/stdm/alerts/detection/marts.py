"""Reads the marts into series that all share one run of hours and one of days."""

from collections import defaultdict
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from stdm.alerts.detection import gaps
from stdm.alerts.detection.queries import Queries, Scope
from stdm.alerts.detection.rules import Rule
from stdm.alerts.detection.series import HOUR, Buckets, Floats, Kind, Series, Watched, instant
from stdm.common import duck
from stdm.metrics import FACTS


class Marts:
    def __init__(self, con: duck.Connection, zone: ZoneInfo, first: date, as_of: datetime) -> None:
        self.hours = Buckets.between(first, as_of, zone, hourly=True)
        self.days = Buckets.between(first, as_of, zone, hourly=False)
        self.gaps = gaps.find(con, first, as_of)
        self._con = con
        self._queries = Queries(
            first, as_of.astimezone(zone).date(), instant(self.hours.start[-1]).minute
        )
        self._hour_rows: dict[date, int] = {
            instant(start).replace(tzinfo=None): row for row, start in enumerate(self.hours.start)
        }
        self._day_rows = {date.fromordinal(day): row for row, day in enumerate(self.days.day)}
        self._read: dict[tuple[str, Scope], dict[str, Watched]] = {}
        newest = duck.scalar(
            con,
            f"select max(started_at) {self._queries.live(FACTS['sessions'], Scope())} "
            f"and started_at <= {duck.timestamp(as_of)}",
        )
        self._newest: float = newest.replace(tzinfo=UTC).timestamp() if newest else 0

    def watch(self, rule: Rule) -> dict[str, Watched]:
        """The series of each agent that has any rows."""
        metric, scope = rule.metric, rule.scope
        if (metric.name, scope) not in self._read:
            hours = self._cells(self._queries.series(metric, scope, hourly=True), self._hour_rows)
            days = self._cells(self._queries.series(metric, scope, hourly=False), self._day_rows)
            self._read[metric.name, scope] = {
                agent: Watched(
                    self._series(rule, self.hours, hours[agent]),
                    self._series(rule, self.days, days[agent]),
                )
                for agent in sorted(hours)
            }
        return self._read[metric.name, scope]

    def patterns(self) -> dict[tuple[str, str], Floats]:
        """By agent and error pattern, how many sessions first met it in each hour."""
        found: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(len(self.hours)))
        for agent, pattern, hour, count in self._con.execute(self._queries.patterns()).fetchall():
            if hour in self._hour_rows:
                found[agent, pattern][self._hour_rows[hour]] = count
        return found

    def _cells(self, query: str, rows: dict[date, int]) -> dict[str, Floats]:
        found: dict[str, Floats] = defaultdict(lambda: np.zeros((len(rows), 6)))
        for agent, bucket, *numbers in self._con.execute(query).fetchall():
            if bucket in rows:
                found[agent][rows[bucket], : len(numbers)] = 0 if None in numbers else numbers
        return found

    def _series(self, rule: Rule, buckets: Buckets, cells: Floats) -> Series:
        kind, size = rule.kind, cells[:, 1]
        if kind is Kind.COUNT:
            # An empty bucket is a count of 0 only if a later row shows that data was arriving.
            # A day may lack its last hour, so that an export cut at midnight has its last day.
            grace = HOUR if buckets is self.days else 0
            size = (buckets.end - grace <= self._newest).astype(np.float64)
            if rule.metric.needs:
                # Without the data that it needs, a total is unknown and not 0.
                size *= cells[:, 1]
            for gap in self.gaps:
                start, end = gap.first_at.timestamp(), gap.until.timestamp()
                size[(buckets.end > start) & (buckets.start < end)] = 0
        return Series(kind, buckets, cells[:, 0], size, cells[:, 2:])
