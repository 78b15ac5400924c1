"""A metric over time, as arrays. Times are epoch seconds."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, auto
from functools import cached_property
from typing import Self, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

HOUR = 3600
DAY = 24 * HOUR


class Kind(Enum):
    """What sort of number a value is, which decides how far chance can move it."""

    SHARE = auto()
    P95 = auto()
    MEAN = auto()
    COUNT = auto()
    """The only kind that is watched for a fall."""
    BARE = auto()
    """Of unknown sample size."""


@dataclass(frozen=True)
class Buckets:
    start: Ints
    end: Ints
    day: Ints
    """The local date, as a number that rises by one a day."""
    hour: Ints
    """The local hour; 0 for a whole day."""

    @classmethod
    def between(cls, first: date, until: datetime, zone: ZoneInfo, *, hourly: bool) -> Self:
        """Every local hour or day from `first` that is over by `until`."""
        rows = []
        for day in range(first.toordinal(), until.astimezone(zone).toordinal() + 1):
            midnight = datetime.combine(date.fromordinal(day), time(), zone)
            opens, closes = (int(t.timestamp()) for t in (midnight, midnight + timedelta(days=1)))
            step = HOUR if hourly else closes - opens
            for start in range(opens, closes, step or DAY):
                end = min(start + step, closes)
                if end <= until.timestamp():
                    rows.append((start, end, day, datetime.fromtimestamp(start, zone).hour))
        return cls(*np.array(rows, dtype=np.int64).reshape(-1, 4).T)

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def hour_of_week(self) -> Ints:
        return self.day % 7 * 24 + self.hour

    def on_days(self, first: int, last: int) -> slice:
        return slice(*self.day.searchsorted([first, last + 1]))


@dataclass(frozen=True)
class Series:
    kind: Kind
    buckets: Buckets
    value: Floats
    size: Floats
    """How many turns or sessions each value rests on. 0 is no data."""
    percentiles: Floats
    """For P95, each bucket's p50, p90, p95 and p99."""

    def with_data(self, part: slice) -> Ints:
        return np.flatnonzero(self.size[part] > 0) + int(part.start)


@dataclass(frozen=True)
class Watched:
    """One metric of one agent at both grains. A day's percentile is not made from its hours'."""

    hours: Series
    days: Series


def instant(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
