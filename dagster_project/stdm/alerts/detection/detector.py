"""Which scores matter: those that chance does not explain, and whose effect is worth telling."""

from dataclasses import dataclass

import numpy as np

from stdm.alerts.detection import baseline
from stdm.alerts.detection.baseline import HISTORY_DAYS, WINDOWS, Scores
from stdm.alerts.detection.series import DAY, HOUR, Flags, Floats, Ints, Kind, Series, Watched
from stdm.alerts.detection.spans import LEAST_CALM_SIZE, QUIET, Marks
from stdm.alerts.detection.statistics import excess

BAR = 5.0
"""The score that opens an episode where no sample size is known. Half of it keeps any open."""
_RARITY = np.array([400, 20, 200, 1.5])
"""For each of `WINDOWS`, how many times rarer its bar is to reach by chance than the rule's."""
_BORDERLINE_EVENTS, _MOST_THRIFT = 6, 7.4


@dataclass(frozen=True)
class Verdict:
    marks: Marks
    usual: Floats


def detect(
    agents: dict[str, Watched], first_day: int, day_bar: float, peers: int, *, by_hour: bool
) -> dict[str, Verdict]:
    """Mark each agent's hours for one rule, which shares its allowance with `peers` in all."""
    series = [each.hours for each in agents.values()]
    scores = [baseline.score(each.hours, each.days, first_day) for each in agents.values()]
    # Overdispersed counts are worth fewer independent ones.
    observed = np.array([each.observed / each.spread**2 for each in scores])
    expected = np.array([each.expected / each.spread**2 for each in scores])
    score = excess(series[0].kind, observed, expected)

    rarity = np.where(by_hour | (WINDOWS * HOUR == DAY), _RARITY, np.inf)[:, None] * peers
    volumes = np.array([_trailing_volume(each) for each in series])
    bars = _bars(day_bar, rarity * (volumes.sum(axis=0) / volumes)[:, None], expected)
    # A fault common to all agents can be plain in their sum, and unproven in each. An agent
    # whose fault is proven already must not lend its evidence to the others.
    seen, due = (np.where(score <= bars, each, 0).sum(axis=0) for each in (observed, expected))
    is_common = excess(series[0].kind, seen, due) > _bars(day_bar, rarity, due)

    is_large = np.array([each.is_large for each in scores])
    opens = is_large & (score > np.where(is_common, bars / 2, bars))
    holds = opens | is_large & (score > np.maximum(bars, BAR) / 2)
    return dict(zip(agents, map(_verdict, series, scores, opens, holds), strict=True))


def _bars(day_bar: float, rarity: Floats, expected: Floats) -> Floats:
    """Tails fall as exp(-score²/2), which gives the score that is `rarity` times rarer.

    A low bar is spent on the days where it decides most. With far more events than
    `_BORDERLINE_EVENTS`, a tripling passes a higher bar too. With far fewer, it passes neither.
    """
    ratio = np.fmax(expected / _BORDERLINE_EVENTS, 1e-3)
    thrift = np.minimum(np.maximum(ratio, 1 / ratio) ** 2, _MOST_THRIFT)
    is_day = WINDOWS[:, None] * HOUR == DAY
    return np.sqrt(day_bar**2 + 2 * np.log(rarity * np.where(is_day, thrift, 1)))


def _trailing_volume(hours: Series) -> Floats:
    """Over each hour's history."""
    day = hours.buckets.day
    totals = np.append(0, (hours.value if hours.kind is Kind.COUNT else hours.size).cumsum())
    first, stop = day.searchsorted(day - HISTORY_DAYS), day.searchsorted(day)
    return np.asarray(totals[stop] - totals[first] + 1e-6)


def _verdict(series: Series, scores: Scores, opens: Flags, holds: Flags) -> Verdict:
    """A bad window marks the run of its hours that best accounts for it."""
    count, is_judged = len(series.buckets), ~np.isnan(scores.usual)
    size = np.where(is_judged, scores.usual if series.kind is Kind.COUNT else series.size, 0)
    marks = Marks(
        series.buckets,
        opens=np.zeros(count, dtype=bool),
        holds=np.zeros(count, dtype=bool),
        size=size,
        needs=np.full(count, np.inf),
        quiet=np.zeros(count),
    )
    for window, last in np.argwhere(holds):
        rows = np.arange(max(last + 1 - WINDOWS[window], 0), last + 1)
        rows, score = _worst_run(series.kind, scores, rows[is_judged[rows]])
        is_long = (rows[-1] + 1 - rows[0]) * HOUR > QUIET
        marks.holds[rows] = True
        marks.quiet[rows] = np.maximum(marks.quiet[rows], DAY if is_long else QUIET)
        if opens[window, last]:
            # A score grows with the root of the size: this much would score 3, had it gone on.
            needs = max(size[rows].sum() * (3 / max(score, 3)) ** 2, LEAST_CALM_SIZE)
            marks.opens[rows], marks.needs[rows] = True, np.minimum(marks.needs[rows], needs)
    return Verdict(marks, scores.usual)


def _worst_run(kind: Kind, scores: Scores, rows: Ints) -> tuple[Ints, float]:
    """The adjacent rows that score highest together, and their score."""
    hourly = scores.observed[0, rows], scores.expected[0, rows]
    totals = (np.append(0, each.cumsum()) for each in hourly)
    # Line i and column j hold the sum of rows i to j, which is empty below the diagonal.
    runs = excess(kind, *(each[1:] - each[:-1, None] for each in totals))
    runs[np.tri(len(rows), k=-1, dtype=bool)] = -np.inf
    first, last = divmod(int(runs.argmax()), len(rows))
    return rows[first : last + 1], runs[first, last] / scores.spread[0, rows[last]]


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
