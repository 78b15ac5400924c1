"""Which scores matter: those that chance does not explain, and whose effect is worth telling."""

from dataclasses import dataclass

import numpy as np

from stdm.alerts.detection import baseline
from stdm.alerts.detection.baseline import HISTORY_DAYS, Scores
from stdm.alerts.detection.series import DAY, Flags, Floats, Kind, Series, Watched
from stdm.alerts.detection.spans import LEAST_CALM_SIZE, QUIET, Marks, join
from stdm.alerts.detection.statistics import events, surprise

BAR = 5.0
"""The score that opens an episode. Half of it keeps one open."""
LEAST_EFFECT = 1.5
"""How many times its usual level a value must be; or, for traffic, how many times less."""


@dataclass(frozen=True)
class Tested:
    series: Series
    scores: Scores
    marks: Marks
    observed: Floats
    expected: Floats


@dataclass(frozen=True)
class Verdict:
    marks: Marks
    usual: Floats


def mark(series: Series, scores: Scores, bar: Floats | float) -> Marks:
    value, usual, score = series.value, scores.usual, scores.score
    size = np.where(np.isnan(score), 0, usual if series.kind is Kind.COUNT else series.size)
    if series.kind is Kind.COUNT:
        is_large = value * LEAST_EFFECT <= usual
    else:
        is_large = value - usual >= (LEAST_EFFECT - 1) * np.abs(usual)
    # A score grows with the root of the size: this much would score 3, had the trouble gone on.
    needs = np.maximum(size * (3 / np.fmax(score, 3)) ** 2, LEAST_CALM_SIZE)
    return Marks(
        series.buckets,
        opens=is_large & (score > bar),
        holds=is_large & (score > bar / 2),
        size=size,
        needs=np.ones(len(size)) if series.kind is Kind.BARE else needs,
        quiet=np.full(len(size), float(QUIET)),
    )


def detect(
    agents: dict[str, Watched], first_day: int, day_bar: float, peers: int, *, by_hour: bool
) -> dict[str, Verdict]:
    """Mark each agent's hours for one rule, which shares its allowance with `peers` in all."""
    volumes = {name: _trailing_volume(each.days) for name, each in agents.items()}
    total = sum(volumes.values())
    hours, days = {}, {}
    for name, each in agents.items():
        # Tails fall as exp(-score²/2), so this gives each agent its share of the false alerts.
        allowance = 2 * np.log(peers * total / volumes[name])
        per_hour = allowance[each.hours.buckets.day - each.days.buckets.day[0]]
        hour_bar = np.sqrt(BAR**2 + per_hour) if by_hour else np.inf
        hours[name] = _test(each.hours, each.days, first_day, hour_bar)
        days[name] = _test(each.days, each.days, first_day, np.sqrt(day_bar**2 + allowance[:-1]))
    everywhere = _pooled_score(list(days.values())) > np.sqrt(day_bar**2 + 2 * np.log(2 * peers))
    return {name: _with_days(hours[name], days[name], everywhere) for name in agents}


def _trailing_volume(days: Series) -> Floats:
    """Over the history of each day, and of the day after the last."""
    volume = days.value if days.kind is Kind.COUNT else days.size
    return np.append(0, np.convolve(volume, np.ones(HISTORY_DAYS))[: len(volume)]) + 1e-6


def _test(series: Series, days: Series, first_day: int, bar: Floats | float) -> Tested:
    scores = baseline.score(series, days, first_day)
    rows = np.flatnonzero(~np.isnan(scores.score))
    counts = np.zeros((2, len(series.buckets)))
    # Overdispersed counts are worth fewer independent ones.
    counts[:, rows] = np.array(events(series, rows, scores.usual[rows])) / scores.spread[rows] ** 2
    return Tested(series, scores, mark(series, scores, bar), *counts)


def _pooled_score(agents: list[Tested]) -> Floats:
    """A fault common to all agents can be plain in their sum, and unproven in each."""
    # An agent whose fault is proven already must not lend its evidence to the others.
    unproven = [np.array([each.observed, each.expected]) * ~each.marks.opens for each in agents]
    rise = surprise(*np.sum(unproven, axis=0))
    return -rise if any(each.series.kind is Kind.COUNT for each in agents) else rise


def _with_days(hours: Tested, days: Tested, everywhere: Flags) -> Verdict:
    """A bad day marks all of its hours, unless a few bad hours account for it."""
    marks = hours.marks
    is_told = np.zeros(len(marks.buckets), dtype=bool)
    for span in join(marks):
        is_told[span.rows] = True
    for row in np.flatnonzero(days.marks.holds):
        day = days.series.buckets.day[row]
        rows = marks.buckets.on_days(day, day)
        if is_told[rows].any():
            observed, expected = hours.observed[rows], hours.expected[rows]
            rest = surprise(observed @ ~is_told[rows], expected @ ~is_told[rows])
            if (-rest if hours.series.kind is Kind.COUNT else rest) < BAR / 2:
                marks.quiet[rows] = np.where(is_told[rows].mean() > 0.5, DAY, QUIET)
                continue
        marks.holds[rows], marks.quiet[rows] = True, DAY
        if days.marks.opens[row] or everywhere[row]:
            marks.opens[rows], marks.needs[rows] = True, days.marks.needs[row]
    return Verdict(marks, hours.scores.usual)


_LEAST_SIZE = 10
"""Or one failed turn on a quiet night would be an error rate of 100%."""


def check(series: Series, above: float | None, below: float | None) -> Verdict:
    value, buckets = series.value, series.buckets
    is_judged = series.size >= (1 if series.kind is Kind.COUNT else _LEAST_SIZE)
    is_past = value > (np.inf if above is None else above)
    is_past |= value < (-np.inf if below is None else below)
    is_past &= is_judged

    usual = np.full(len(buckets), np.nan)
    for day in np.unique(buckets.day[is_past]):
        past = series.with_data(buckets.on_days(day - HISTORY_DAYS, day - 1))
        if len(past):
            usual[buckets.on_days(day, day)] = np.average(value[past], weights=series.size[past])
    ones = np.ones(len(buckets))
    return Verdict(Marks(buckets, is_past, is_past, is_judged * ones, ones, QUIET * ones), usual)
