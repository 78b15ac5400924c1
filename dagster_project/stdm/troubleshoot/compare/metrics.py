"""Each metric's change. The intervals hold for all together, which keeps a false verdict rare."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.metrics import METRICS, Metric
from stdm.metrics.dimensions import Split
from stdm.metrics.intervals import Difference, differences
from stdm.metrics.statistics import z_for

FALSE_VERDICT_CHANCE = 0.015
LEAST_SESSIONS = 30
LEAST_CHANGE = 0.05
"""As a share of the value before. A smaller one is worth neither more sessions nor a search."""


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "no clear change"
    TOO_FEW = "too few sessions to tell"
    NO_DATA = "no data"


class Change(NamedTuple):
    metric: Metric
    before: float | None
    after: float | None
    verdict: Verdict
    low: float | None = None
    high: float | None = None
    """The interval of after minus before."""
    more_sessions: int | None = None
    """On each side, to decide a change of the size seen."""
    has_moved: bool = False
    """Whether the change is large and likely enough to look for its drivers."""


COMPARED = sorted(
    (metric for metric in METRICS.values() if metric.compare),
    key=lambda metric: (metric.unit != "ms", metric.unit != "share"),
)
_Z = z_for(FALSE_VERDICT_CHANCE, len(COMPARED))
# A driver can be plain where the total is not, since the total adds the noise of everything else.
_WORTH_A_SEARCH = 1.5 / _Z


def can_compare(metric: Metric) -> bool:
    return bool(metric.denominator) and metric.fact.has_traffic


def metric_named(typed: str) -> Metric:
    """By its name in dbt/metrics.yml, or by its label in a comparison."""
    labels = {each.compare_label.lower(): each for each in COMPARED}
    metric = METRICS.get(typed.lower()) or labels.get(typed.lower())
    if not (metric and can_compare(metric)):
        names = ", ".join(name for name, each in METRICS.items() if can_compare(each))
        raise UsageError(f"{typed} is no rate, mean or percentile. These are: {names}.")
    return metric


def changes(
    con: duck.Connection, split: Split, metrics: Sequence[Metric], session_counts: tuple[int, int]
) -> list[Change]:
    found = differences(con, metrics, split, _Z)
    return [_change(each, found[each.name], session_counts) for each in metrics]


def verdict_on(metric: Metric, *, has_risen: bool) -> Verdict:
    if metric.better is None:
        return Verdict.HIGHER if has_risen else Verdict.LOWER
    return Verdict.BETTER if has_risen == (metric.better == "higher") else Verdict.WORSE


def _change(metric: Metric, found: Difference, session_counts: tuple[int, int]) -> Change:
    before, after, sessions, interval = found
    if before is None or after is None or interval is None:
        return Change(metric, before, after, Verdict.NO_DATA)
    if min(sessions) < LEAST_SESSIONS:
        sides = zip(sessions, session_counts, strict=True)
        lacking = max((LEAST_SESSIONS / own - 1) * total for own, total in sides)
        return Change(metric, before, after, Verdict.TOO_FEW, more_sessions=_rounded_up(lacking))
    (low, high), size, least = interval, abs(after - before), LEAST_CHANGE * abs(before)
    margin = after - before - low if after > before else high - (after - before)
    has_moved = size > max(least, _WORTH_A_SEARCH * margin)
    if not low - 1e-9 <= 0 <= high + 1e-9:
        verdict = verdict_on(metric, has_risen=low > 0)
        return Change(metric, before, after, verdict, low, high, has_moved=has_moved)
    more = _more_sessions(session_counts, margin, max(size, least))
    return Change(metric, before, after, Verdict.UNCLEAR, low, high, more, has_moved)


def _more_sessions(counts: tuple[int, int], margin: float, size: float) -> int | None:
    """The n at which 1 / (a + n) + 1 / (b + n), and so the margin squared, has shrunk enough."""
    if not (0 < size < margin and all(counts)):
        return None
    a, b = counts
    wanted = (1 / a + 1 / b) * (size / margin) ** 2
    return _rounded_up(1 / wanted - (a + b) / 2 + math.hypot(1 / wanted, (a - b) / 2))


def _rounded_up(number: float) -> int:
    """To two figures, since it is a rough guide."""
    step = 10 ** max(0, len(str(int(number))) - 2)
    return int(max(1, math.ceil(number / step) * step))
