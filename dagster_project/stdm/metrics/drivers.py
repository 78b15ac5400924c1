"""Why a metric moved: the values of any dimension that account for its change, on evidence.

A value drives a change in one of two ways: its own rate moved, and more than the rest did, or its
share of the traffic moved, and that mattered to the metric. docs/comparing.md gives the method.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from stdm.metrics import statistics
from stdm.metrics.breakdown import Breakdown, Part, z_of_change
from stdm.metrics.dimensions import Dimension

_MOST_NAMED = 3
_LEAST_SHARE = 0.2
_MOST_SHARE_OF_A_COUNT = 1.5
_LEAST_SESSIONS = 5
_SOME_EVIDENCE = 2
_ALMOST_ALWAYS = 0.98
_BROAD_DISCOUNT = 0.85


class Driver(NamedTuple):
    part: Part
    strength: float
    """The evidence, in standard errors."""
    is_mix: bool = False
    """Whether it is its share of the traffic that moved, and not its own rate."""

    @property
    def how(self) -> str:
        if not self.is_mix:
            return "its own rate moved"
        before, after = self.part.weights
        return f"{before:.1%} to {after:.1%} of the traffic" if before else "it is new"


def drivers(breakdown: Breakdown, dimensions: Sequence[Dimension], chance: float) -> list[Driver]:
    """The strongest first. With nothing changed, one is named with less than the given chance."""
    parts = [breakdown.parts(each, _LEAST_SESSIONS) for each in dimensions]
    if not any(parts):
        return []
    # Each value is tested twice, but only in the direction of the change.
    bar = statistics.z_for(chance, sum(map(len, parts)))
    sign = math.copysign(1, breakdown.whole.values.change)
    large = [part for own in parts for part in own if part.share >= _LEAST_SHARE]
    found = [each for each in _supported(parts, sign, bar) if _share(each) >= _LEAST_SHARE]
    restating = [each for each in found if _restates_the_metric(each.part)]
    first = next((each for each in found if each not in restating), None)
    others = [
        part
        for part in large
        if max(abs(part.rate_z), abs(part.traffic_z)) >= bar and not _restates_the_metric(part)
    ]
    named = list(islice(_in_turn(breakdown, first, others, sign, bar), _MOST_NAMED))
    most = [each for each in named if each.part.share > 0.5]
    ranked = [*most, *restating[:1], *(each for each in named if each not in most)][:_MOST_NAMED]
    shown = breakdown.with_figures([each.part for each in ranked])
    return [each._replace(part=part) for each, part in zip(ranked, shown, strict=True)]


def drivers_of_count(
    breakdown: Breakdown,
    dimensions: Sequence[Dimension],
    counts: tuple[float, float],
    chance: float,
) -> list[tuple[Part, float]]:
    """At most one, with its share. `counts` are the usual and the actual, for a like span."""
    usual, actual = counts
    # These follow from how a session was served, and bring none.
    dimensions = [d for d in dimensions if d.name not in ("version", "model") and not d.is_optional]
    parts = [part for each in dimensions for part in breakdown.parts(each, _LEAST_SESSIONS)]
    bar, sign = statistics.z_for(chance, len(parts)), math.copysign(1, actual - usual)
    for part in sorted(parts, key=lambda each: -sign * each.traffic_z):
        before, after = part.weights
        if part.name and actual != usual and sign * part.traffic_z >= bar:
            share = (after * actual - before * usual) / (actual - usual)
            # One that takes over another's traffic, like a renamed topic, has more than the change.
            if before + _LEAST_SHARE <= share <= _MOST_SHARE_OF_A_COUNT:
                return [(part, share)]
    return []


def _in_turn(
    breakdown: Breakdown, first: Driver | None, others: list[Part], sign: float, bar: float
) -> Iterator[Driver]:
    """Each is judged without the rows of those before it.

    A broken action's topic then has nothing left to explain, and a second cause shows clearly.
    """
    left, driver = {(part.dimension, part.name): part for part in others}, first
    unexplained = 1.0
    while driver:
        yield driver
        if (unexplained := unexplained - driver.part.share) < _LEAST_SHARE:
            return
        left.pop((driver.part.dimension, driver.part.name), None)
        breakdown = breakdown.without(driver.part)
        dimensions = dict.fromkeys(dimension for dimension, _ in left)
        parts = [breakdown.parts(each, _LEAST_SESSIONS) for each in dimensions]
        still = (
            each._replace(part=left[key])
            for each in _supported(parts, sign, bar)
            if (key := (each.part.dimension, each.part.name)) in left
        )
        driver = next((each for each in still if _share(each) >= _LEAST_SHARE), None)


def _supported(by_dimension: list[list[Part]], sign: float, bar: float) -> list[Driver]:
    found = [each for parts in by_dimension for each in _candidates(parts, sign, bar)]
    return sorted((each for each in found if each.strength >= bar), key=_rank)


def _rank(driver: Driver) -> float:
    """A whole agent, or its one channel or version, loses a close race to a part of it."""
    name = driver.part.dimension.name
    is_broad = name == "agent" or (not driver.is_mix and name in ("channel", "version", "model"))
    return -round(driver.strength, 6) * (_BROAD_DISCOUNT if is_broad else 1)


def _candidates(parts: list[Part], sign: float, bar: float) -> Iterator[Driver]:
    unknown = [part for part in parts if part.name is None and not part.dimension.is_optional]
    mix_z = sign * _mix_z(parts)
    for part in parts:
        if part.name is None:
            continue
        if sign * part.rate_effect >= sign * part.mix_effect:
            if sign * part.rate_z >= bar and _stands_out(part, unknown, sign, bar):
                yield Driver(part, sign * part.rate_z)
        elif sign * part.mix_effect > 0:
            growth = math.copysign(1, part.weights[1] - part.weights[0])
            yield Driver(part, min(growth * part.traffic_z, mix_z), is_mix=True)


def _share(driver: Driver) -> float:
    return min(driver.part.share, (driver.part.shares or (0, 0))[driver.is_mix])


def _mix_z(parts: list[Part]) -> float:
    """The evidence that the values which grew are unlike those that they displaced."""
    effect = variance = 0.0
    for part in parts:
        own, whole = part.own.values.both, part.whole.values.both
        growth = part.weights[1] - part.weights[0]
        effect += growth * (own.value - whole.value)
        variance += growth**2 * max(own.variance, whole.variance * whole.x / own.x)
    return statistics.z_score(effect, variance)


def _stands_out(part: Part, unknown: list[Part], sign: float, bar: float) -> bool:
    """Whether it moved more than the rest. Where all moved alike, the largest explains nothing."""
    own, whole = part.own.tested, part.whole.tested
    apart = [own, *(each.own.tested for each in unknown)]
    sizes = [whole[side].x - sum(each[side].x for each in apart) for side in (0, 1)]
    totals = [whole[side].y - sum(each[side].y for each in apart) for side in (0, 1)]
    if min(sizes) < _LEAST_SESSIONS:
        return False
    change, level = totals[1] / sizes[1] - totals[0] / sizes[0], sum(totals) / sum(sizes)
    variance = whole.both.variance * whole.both.x * (1 / sizes[0] + 1 / sizes[1])
    if part.metric.unit == "share":
        variance *= min(1, level / whole.both.value)
    # The rest's change may carry over as so many points, or as so many per cent.
    scales = [1.0] if part.metric.unit == "ms" or level <= 0 else [1, own.both.value / level]
    own_variance = (own.change / part.rate_z) ** 2
    lead = min(
        sign * statistics.z_score(own.change - scale * change, own_variance + scale**2 * variance)
        for scale in scales
    )
    is_clearer_alone = sign * part.rate_z >= sign * z_of_change(part.metric, whole)
    return lead >= (_SOME_EVIDENCE if is_clearer_alone else bar)


def _restates_the_metric(part: Part) -> bool:
    """Every turn with an error pattern failed, and every session with a transfer escalated."""
    own = part.own.values.both.value
    return part.metric.unit == "share" and not 1 - _ALMOST_ALWAYS < own < _ALMOST_ALWAYS
