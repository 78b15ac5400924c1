"""Whether something is new, rising, falling or over, judged against the traffic of each day."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

_WEEK = timedelta(days=7)
_LONG_WEEKEND = timedelta(days=3)
_STANDARD_ERRORS = 2
_BY_CHANCE = 0.01

Daily = Mapping[date, int]
Share = tuple[int, int]
"""A count, and the count that it is a part of."""


def standard_errors(share: Share, other: Share) -> float:
    """How far the first share is above the second. 0 where there is nothing to go by."""
    if not (share[1] and other[1]):
        return 0
    pooled = min(1, (share[0] + other[0]) / (share[1] + other[1]))
    noise = math.sqrt(pooled * (1 - pooled) * (1 / share[1] + 1 / other[1]))
    return (share[0] / share[1] - other[0] / other[1]) / noise if noise else 0


@dataclass(frozen=True)
class Traffic:
    """All that could have been affected. Shares are compared, so a busier week is no worse."""

    days: Daily

    @cached_property
    def end(self) -> date:
        """The weeks end with the data, not with today, so that an old export has a trend too."""
        return max(self.days, default=date(1970, 1, 1))

    def weeks(self, counts: Daily) -> tuple[int, int]:
        """The totals of the last seven days, and of the seven before."""
        middle = self.end - _WEEK
        return _total(counts, middle, self.end), _total(counts, middle - _WEEK, middle)

    def trend(self, counts: Daily, first_seen: date | None) -> str | None:
        totals = self.weeks(self.days)
        if self._has_stopped(counts):
            return "stopped"
        if not all(totals):
            return None
        if first_seen and first_seen > self.end - _WEEK:
            return "new"
        rise = standard_errors(*zip(self.weeks(counts), totals, strict=True))
        if abs(rise) <= _STANDARD_ERRORS:
            return "steady"
        return "rising" if rise > 0 else "falling"

    def _has_stopped(self, counts: Daily) -> bool:
        """Had it gone on as it began, it would hardly have missed all the traffic since."""
        if not counts or self.end - max(counts) <= _LONG_WEEKEND:
            return False
        before = min(counts) - timedelta(days=1)
        while_seen = _total(self.days, before, max(counts)) / _total(self.days, before, self.end)
        return while_seen ** (sum(counts.values()) - 1) < _BY_CHANCE


def _total(counts: Daily, after: date, last: date) -> int:
    return sum(count for day, count in counts.items() if after < day <= last)
