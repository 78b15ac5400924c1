"""Each metric's change, with an interval that takes the session as the unit of chance.

Turns of one session are alike, so counting them as independent would find changes that are not
there. The intervals hold for all metrics together, which keeps a false verdict rare.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist
from typing import Literal, NamedTuple

from stdm import duck
from stdm.troubleshoot.compare.sides import Sides

Unit = Literal["share", "ms", "count", "usd"]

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
    metric: str
    unit: Unit
    before: float | None
    after: float | None
    low: float | None
    high: float | None
    """The interval of after minus before."""
    verdict: Verdict


@dataclass(frozen=True)
class _Ratio:
    """A sum over sessions divided by another. A session with NULL in either is left out."""

    name: str
    unit: Unit
    numerator: str
    denominator: str = "1"
    if_higher: Verdict = Verdict.WORSE


class _Estimate(NamedTuple):
    value: float
    variance: float
    sessions: int
    size: float


_RATIOS = (
    _Ratio("error rate", "share", "error_turn_count", "turn_count"),
    _Ratio("escalation rate", "share", "is_escalated and is_engaged", "is_engaged"),
    # Scores come late, so counting the unscored would make any recent side look worse.
    _Ratio("deflection, of scored", "share", "is_deflected", "is_engaged", Verdict.BETTER),
    _Ratio(
        "high adherence", "share", "high_adherence_count", "adherence_rated_count", Verdict.BETTER
    ),
    _Ratio("turns per session", "count", "turn_count", "is_ended", Verdict.HIGHER),
    _Ratio("tokens per session", "count", "total_tokens"),
    _Ratio("cost per session", "usd", "cost_usd"),
)
_PERCENTILES = {"TTFR p50": 0.5, "TTFR p95": 0.95}
_Z = NormalDist().inv_cdf(1 - FALSE_VERDICT_CHANCE / (len(_RATIOS) + len(_PERCENTILES)) / 2)
_IF_LOWER = {
    Verdict.WORSE: Verdict.BETTER,
    Verdict.BETTER: Verdict.WORSE,
    Verdict.HIGHER: Verdict.LOWER,
}


def changes(con: duck.Connection, sides: Sides) -> list[Change]:
    ttfr, ratios = _percentiles(con, sides), _ratios(con, sides)
    return [
        *(_change(name, "ms", ttfr[name], Verdict.WORSE) for name in _PERCENTILES),
        *(_change(r.name, r.unit, ratios[r.name], r.if_higher) for r in _RATIOS),
    ]


def _ratios(con: duck.Connection, sides: Sides) -> dict[str, list[_Estimate | None]]:
    sums = []
    for ratio in _RATIOS:
        y, x = f"({ratio.numerator})::double", f"({ratio.denominator})::double"
        terms = ("1", y, x, f"{y} * {y}", f"{x} * {x}", f"{x} * {y}")
        counts = f"filter ({y} is not null and {x} > 0)"
        sums.append("[" + ", ".join(f"sum({term}) {counts}" for term in terms) + "]")
    rows = con.sql(f"select is_after, {', '.join(sums)} from {sides.sessions} group by 1")
    estimates: dict[str, list[_Estimate | None]] = {ratio.name: [None, None] for ratio in _RATIOS}
    for is_after, *totals in rows.fetchall():
        for ratio, (n, y_sum, x_sum, yy, xx, xy) in zip(_RATIOS, totals, strict=True):
            if n:
                value = y_sum / x_sum
                # The delta method: the spread of each session's distance from the overall ratio.
                spread = max(0, yy - 2 * value * xy + value**2 * xx) * n / max(1, n - 1)
                estimates[ratio.name][is_after] = _Estimate(value, spread / x_sum**2, int(n), x_sum)
    return estimates


def _percentiles(con: duck.Connection, sides: Sides) -> dict[str, list[_Estimate | None]]:
    """Woodruff's method: an interval on the rank, read off the distribution."""
    estimates: dict[str, list[_Estimate | None]] = {name: [None, None] for name in _PERCENTILES}
    answered = f"from {sides.turns} where ttfr_ms is not null"
    sizes = con.sql(f"select is_after, count(distinct session_id) {answered} group by 1")
    for is_after, sessions in sizes.fetchall():
        margins = {p: _Z * math.sqrt(p * (1 - p) / max(1, sessions)) for p in _PERCENTILES.values()}
        ranks = [min(1, max(0, p + side * m)) for p, m in margins.items() for side in (-1, 0, 1)]
        quantiles = f"quantile_cont(ttfr_ms, {ranks}::double[])"
        found = duck.scalar(con, f"select {quantiles} {answered} and is_after = {is_after}")
        for at, name in enumerate(_PERCENTILES):
            low, value, high = found[3 * at : 3 * at + 3]
            variance = ((high - low) / (2 * _Z)) ** 2
            estimates[name][is_after] = _Estimate(value, variance, sessions, sessions)
    return estimates


def _change(name: str, unit: Unit, estimates: list[_Estimate | None], if_higher: Verdict) -> Change:
    before, after = estimates
    values = (before.value if before else None, after.value if after else None)
    if before is None or after is None:
        return Change(name, unit, *values, None, None, Verdict.NO_DATA)
    if min(before.sessions, after.sessions) < LEAST_SESSIONS:
        return Change(name, unit, *values, None, None, Verdict.TOO_FEW)
    variance = before.variance + after.variance
    if unit == "share":
        # A side with no events shows no spread of its own, though it is just as uncertain.
        pooled = (before.value * before.size + after.value * after.size + 1) / (
            before.size + after.size + 2
        )
        variance = max(variance, pooled * (1 - pooled) * (1 / before.size + 1 / after.size))
    margin = _Z * math.sqrt(variance) + 1e-9
    low, high = after.value - before.value - margin, after.value - before.value + margin
    verdict = if_higher if low > 0 else _IF_LOWER[if_higher] if high < 0 else Verdict.UNCLEAR
    return Change(name, unit, *values, low, high, verdict)
