"""A metric's change between two sets of rows, with an interval that suits its distribution."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics.dimensions import Split
from stdm.metrics.model import Fact, Metric
from stdm.metrics.statistics import Sums, wilson

Range = tuple[float, float]
Quantiles = Mapping[tuple[str | None, bool, float], float | None]
"""By what is measured, whether it is the side after, and the fraction."""


class Difference(NamedTuple):
    before: float | None
    after: float | None
    sessions: tuple[int, int]
    """On each side, those that the metric is of."""
    interval: Range | None = None
    """Of after minus before."""


def differences(
    con: duck.Connection, metrics: Sequence[Metric], split: Split, z: float
) -> dict[str, Difference]:
    """By name. It takes one pass over each fact, and two more if it has percentiles."""
    found = {}
    for fact in dict.fromkeys(metric.fact for metric in metrics):
        own = [metric for metric in metrics if metric.fact == fact]
        ranked = [metric for metric in own if metric.percentile]
        values = quantiles(con, split, {metric: [metric.rank / 100] for metric in ranked})
        sums = _sums(con, fact, own, split, values)
        ranks = {m: _ranks(m, *sums[m], z) for m in ranked if all(s.sessions for s in sums[m])}
        bounds = quantiles(con, split, {m: [*low, *high] for m, (low, high) in ranks.items()})
        for metric in own:
            sides = sums[metric]
            if metric.percentile:
                before, after = percentiles(metric, values)
            else:
                before, after = (side.value if side.sessions else None for side in sides)
            interval = None
            if before is not None and after is not None:
                if metric.percentile:
                    low, high = _of_percentile(metric, ranks[metric], bounds)
                else:
                    low, high = _of_ratio(metric, *sides, z)
                most = max(1, after) if metric.unit == "share" else math.inf
                interval = max(low, min(0, after) - before), min(high, most - before)
            sessions = int(sides[0].sessions), int(sides[1].sessions)
            found[metric.name] = Difference(before, after, sessions, interval)
    return found


def quantiles(con: duck.Connection, split: Split, wanted: dict[Metric, list[float]]) -> Quantiles:
    """Of metrics of one fact. Those that measure the same thing share one sort."""
    fractions: dict[str | None, list[float]] = {}
    for metric, own in wanted.items():
        fractions.setdefault(metric.percentile, []).extend(own)
    if not fractions:
        return {}
    cells = ", ".join(f"quantile_cont({of}, {at}::double[])" for of, at in fractions.items())
    rows = split.rows(next(iter(wanted)).fact)
    return {
        (of, is_after, fraction): value
        for is_after, *lists in con.sql(
            f"select is_after, {cells} from {rows} group by 1"
        ).fetchall()
        for (of, at), values in zip(fractions.items(), lists, strict=True)
        for fraction, value in zip(at, values or (), strict=False)
    }


def percentiles(metric: Metric, found: Quantiles) -> tuple[float | None, float | None]:
    before, after = (found.get((metric.percentile, s, metric.rank / 100)) for s in (False, True))
    return before, after


def row_terms(metric: Metric, found: Quantiles) -> tuple[str, str]:
    """What a row adds to the numerator and the denominator.

    A percentile becomes the share of rows above a threshold midway between its two values, which
    rises and falls with it.
    """
    if metric.percentile:
        known = [value for value in percentiles(metric, found) if value is not None]
        threshold = sum(known) / max(1, len(known))
        value = metric.percentile
        return f"(({value}) > {threshold})::int", f"(({value}) is not null)::int"
    part, whole = metric.parts if metric.numerator else (metric, metric)
    return part.row_value(), whole.row_value()


def _sums(
    con: duck.Connection, fact: Fact, metrics: list[Metric], split: Split, values: Quantiles
) -> dict[Metric, tuple[Sums, Sums]]:
    total, grouping = ("", "") if fact.name == "sessions" else ("sum", "group by 1, session_id")
    cells = ", ".join(
        f"{total}(({term})::double) as {name}{at}"
        for at, metric in enumerate(metrics)
        for name, term in zip("yx", row_terms(metric, values), strict=True)
    )
    sums = ", ".join(Sums.sql(f"y{at}", f"x{at}") for at in range(len(metrics)))
    sessions = f"select is_after, {cells} from {split.rows(fact)} {grouping}"
    rows = con.sql(f"select is_after, {sums} from ({sessions}) group by 1").fetchall()
    found = {is_after: list(map(Sums.read, lists)) for is_after, *lists in rows}
    before, after = (found.get(side, [Sums()] * len(metrics)) for side in (False, True))
    return dict(zip(metrics, zip(before, after, strict=True), strict=True))


def _of_ratio(metric: Metric, before: Sums, after: Sums, z: float) -> Range:
    """Combines a lopsided interval for each side, as Newcombe's method does."""
    if metric.unit == "share":
        effect = before.plus(after).design_effect
        first, second = (wilson(side.value, side.x / effect, z) for side in (before, after))
    else:
        first, second = (_of_mean(side, z) for side in (before, after))
    change = after.value - before.value
    return (
        change - math.hypot(after.value - second[0], first[1] - before.value),
        change + math.hypot(second[1] - after.value, before.value - first[0]),
    )


def _of_mean(side: Sums, z: float) -> Range:
    """It reaches further up than down, since a sample can miss a long right tail."""
    margin = z * math.sqrt(side.variance)
    if side.value <= 0:
        return side.value - margin, side.value + margin
    return max(0, side.value - margin), side.value * math.exp(margin / side.value)


def _ranks(metric: Metric, before: Sums, after: Sums, z: float) -> tuple[Range, Range]:
    """Each side's interval on the rank, of such width that they part when a test at `z` would."""
    effect = before.plus(after).design_effect
    errors = [math.sqrt(effect / side.x) for side in (before, after)]
    each = z * math.hypot(*errors) / sum(errors)
    first, second = (wilson(metric.rank / 100, error**-2, each) for error in errors)
    return first, second


def _of_percentile(metric: Metric, ranks: tuple[Range, Range], found: Quantiles) -> Range:
    before, after = (
        [found[metric.percentile, is_after, rank] or 0 for rank in own]
        for is_after, own in zip((False, True), ranks, strict=True)
    )
    return after[0] - before[1], after[1] - before[0]
