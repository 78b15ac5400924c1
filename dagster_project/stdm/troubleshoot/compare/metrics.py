"""Each metric's change. The intervals hold for all together, which keeps a false verdict rare."""

import math
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics import METRICS, Metric
from stdm.metrics.intervals import Estimate, estimate
from stdm.troubleshoot.compare.sides import Sides

FALSE_VERDICT_CHANCE = 0.025
LEAST_SESSIONS = 30


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    MAYBE_BETTER = "possibly better"
    MAYBE_WORSE = "possibly worse"
    HIGHER = "higher"
    LOWER = "lower"
    UNCLEAR = "no clear change"
    TOO_FEW = "too few sessions to tell"
    NO_DATA = "no data"


class Change(NamedTuple):
    metric: Metric
    before: float | None
    after: float | None
    low: float | None
    high: float | None
    """The interval of after minus before."""
    verdict: Verdict


COMPARED = sorted(
    (metric for metric in METRICS.values() if metric.compare),
    key=lambda metric: (metric.unit != "ms", metric.unit != "share"),
)
_Z = NormalDist().inv_cdf(1 - FALSE_VERDICT_CHANCE / len(COMPARED) / 2)


def changes(con: duck.Connection, sides: Sides) -> list[Change]:
    before, after = (estimate(con, COMPARED, side, _Z) for side in sides.filters)
    return [_change(each, before.get(each.name), after.get(each.name)) for each in COMPARED]


def verdict_on(metric: Metric, *, has_risen: bool) -> Verdict:
    if metric.better is None:
        return Verdict.HIGHER if has_risen else Verdict.LOWER
    return Verdict.BETTER if has_risen == (metric.better == "higher") else Verdict.WORSE


def _change(metric: Metric, before: Estimate | None, after: Estimate | None) -> Change:
    values = (before.value if before else None, after.value if after else None)
    if before is None or after is None:
        return Change(metric, *values, None, None, Verdict.NO_DATA)
    if min(before.sessions, after.sessions) < LEAST_SESSIONS:
        return Change(metric, *values, None, None, Verdict.TOO_FEW)
    variance = before.variance + after.variance
    if metric.unit == "share":
        # A side with no events shows no spread of its own, though it is just as uncertain.
        pooled = (before.value * before.size + after.value * after.size + 1) / (
            before.size + after.size + 2
        )
        variance = max(variance, pooled * (1 - pooled) * (1 / before.size + 1 / after.size))
    margin = _Z * math.sqrt(variance) + 1e-9
    low, high = after.value - before.value - margin, after.value - before.value + margin
    verdict = Verdict.UNCLEAR if low <= 0 <= high else verdict_on(metric, has_risen=low > 0)
    return Change(metric, *values, low, high, verdict)
