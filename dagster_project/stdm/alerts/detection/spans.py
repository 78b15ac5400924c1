"""Joins marked buckets into spans. One is harder to open than to keep open, so none flaps."""

from dataclasses import dataclass

import numpy as np

from stdm.alerts.detection.series import HOUR, Buckets, Flags, Floats
from stdm.alerts.episode import State

QUIET = 12 * HOUR
LEAST_CALM_SIZE = 20


@dataclass(frozen=True)
class Marks:
    """What a rule makes of each bucket."""

    buckets: Buckets
    opens: Flags
    holds: Flags
    """Bad enough to keep a span open. True wherever `opens` is."""
    size: Floats
    """How much it tells about recovery; 0 where it could not be judged."""
    needs: Floats
    """The size that calm buckets must add up to, to close a span that this one opened."""
    quiet: Floats
    """For how many seconds after it no span may close."""


@dataclass(frozen=True)
class Span:
    first: int
    last: int
    state: State
    """CALM once it has closed."""

    @property
    def rows(self) -> slice:
        return slice(self.first, self.last + 1)


def join(marks: Marks) -> list[Span]:
    spans: list[Span] = []
    for first in np.flatnonzero(marks.opens):
        if not spans or first > spans[-1].last:
            spans.append(_follow(marks, int(first)))
    return spans


def _follow(marks: Marks, first: int) -> Span:
    end = marks.buckets.end
    last, newest, calm_size, needs, not_before = first, first, 0.0, np.inf, 0.0
    for row in range(first, len(end)):
        if marks.holds[row]:
            last, calm_size = row, 0.0
            not_before = max(not_before, end[row] + marks.quiet[row])
            if marks.opens[row]:
                needs = min(needs, marks.needs[row])
        elif marks.size[row] > 0:
            newest, calm_size = row, calm_size + marks.size[row]
            if end[row] >= not_before and calm_size >= needs:
                return Span(first, last, State.CALM)
    return Span(first, last, State.TOO_LITTLE_DATA if end[newest] >= not_before else State.FIRING)
