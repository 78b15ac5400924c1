"""Scores each hour against the days before its own, so that nothing trains its own baseline."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stdm.alerts.detection.series import Flags, Floats, Ints, Kind, Series
from stdm.alerts.detection.statistics import deviation, events, excess, surprise

WINDOWS = np.array([1, 2, 6, 24])
"""In hours. One of each length ends with every hour."""
LEAST_EFFECT = 1.5
"""How many times its usual level a value must be; or, for traffic, how many times less."""
HISTORY_DAYS = 28
_LEAST_DAYS, _LEAST_SIZE, _LEAST_BARE_HOURS = 7, 50, 18
# Ten turns beyond the p95.
_LEAST_P95_SIZE = 200
# The spread is read at this rank, so a fifth of the history can be incidents and not widen it.
# More than a fifth is a lasting shift, and widening is how that becomes normal.
_RANK, _NORMAL_AT_RANK = 0.8, 0.8416
_LEAST_COUNT = 0.1


@dataclass(frozen=True)
class Scores:
    """By length of window, and the hour that ends it. NaN where there is no data or history."""

    usual: Floats
    """Of each hour alone."""
    observed: Floats
    expected: Floats
    spread: Floats
    """How many times more than by chance such windows vary."""
    is_large: Flags


def score(hours: Series, days: Series, first_day: int) -> Scores:
    """`days` gives the level: an hour is often too thin to have a rate or a p95 of its own."""
    if hours.kind is Kind.COUNT:
        return _score_counts(hours, first_day)
    usual = np.full(len(hours.buckets), np.nan)
    observed, expected, spread = np.full((3, len(WINDOWS), len(usual)), np.nan)
    is_large = np.zeros(observed.shape, dtype=bool)
    for past, now, levels, hour_spread in _levels(hours, days, first_day):
        rows, split = np.append(past, now), len(past)
        usual[now] = levels[split:]
        counts = events(hours, rows, levels) + events(hours, rows, LEAST_EFFECT * levels)
        seen, due, seen_large, due_large = _window_sums(np.array(counts), rows)
        before = surprise(seen[:, :split], due[:, :split])
        spreads = [hour_spread, *map(_overdispersion, before[1:], WINDOWS[1:])]
        # A weekday can be regularly higher though none of its hours alone shows it.
        slot, habit = hours.buckets.hour_of_week[rows], np.ones((len(WINDOWS), len(now)))
        for each in range(1, len(WINDOWS)):
            is_regular = _is_regular(slot[:split], before[each], spreads[each])[slot[split:]]
            if is_regular.any():
                own = _slot_medians(slot[:split], (seen[each] / due[each])[:split])[slot[split:]]
                habit[each] = np.where(is_regular, own, 1)
        observed[:, now], expected[:, now] = seen[:, split:], habit * due[:, split:]
        is_large[:, now] = seen_large[:, split:] >= habit * due_large[:, split:]
        # The level is an estimate too.
        doubt = np.sqrt(1 + due[:, split:] / counts[1][:split].sum())
        spread[:, now] = np.array(spreads)[:, None] * doubt
    return Scores(usual, observed, expected, spread, is_large)


def score_bare(series: Series) -> tuple[Floats, Floats]:
    """Each point's usual value, and its distance from that in spreads."""
    usual, spreads = np.full((2, len(series.buckets)), np.nan)
    for past, now, levels, spread in _levels(series, series, first_day=0):
        usual[now], spreads[now] = levels[len(past) :], spread
    return usual, (series.value - usual) / spreads


def _score_counts(hours: Series, first_day: int) -> Scores:
    rows = np.arange(len(hours.buckets))
    observed, sizes = _window_sums(np.array([hours.value, hours.size]), rows)
    expected, spread = np.full((2, *observed.shape), np.nan)
    for each, length in enumerate(WINDOWS):
        windows = replace(hours, value=observed[each], size=(sizes[each] == length) * 1.0)
        for _, past, now in _days(windows, first_day):
            if found := _by_week(windows, past, now, length):
                expected[each, now], spread[each, now] = found
    return Scores(expected[0], observed, expected, spread, observed * LEAST_EFFECT <= expected)


def _window_sums(values: Floats, rows: Ints) -> Floats:
    """For each line of `values`, its sums over the windows that end at each of `rows`."""
    totals = np.zeros((len(values), len(rows) + 1))
    values.cumsum(axis=1, out=totals[:, 1:])
    starts = rows.searchsorted(rows - WINDOWS[:, None], side="right")
    return np.asarray(totals[:, None, 1:] - totals.take(starts, axis=1))


def _days(series: Series, first_day: int) -> Iterator[tuple[int, Ints, Ints]]:
    """Each day that has data and history, with the rows of its history and its own."""
    for day in np.unique(series.buckets.day[series.buckets.day >= first_day]):
        now = series.with_data(series.buckets.on_days(day, day))
        past = _history(series, day)
        if len(now) and len(past):
            yield day, past, now


def _history(series: Series, day: int) -> Ints:
    return series.with_data(series.buckets.on_days(day - HISTORY_DAYS, day - 1))


def _levels(
    series: Series, days: Series, first_day: int
) -> Iterator[tuple[Ints, Ints, Floats, float]]:
    """For each day: its history's rows, its own, the usual value of them all, and the spread.

    There is one level, raised for an hour, or an hour of a weekday, that is regularly above it.
    """
    slots = series.buckets.hour, series.buckets.hour_of_week
    for day, past, now in _days(series, first_day):
        past_days = _history(days, day)
        if not _is_enough(days, past_days):
            continue
        rows = np.append(past, now)
        usual = np.full(len(rows), _level(days, past_days))
        flat = deviation(series, past, usual[: len(past)])
        is_bare = series.kind is Kind.BARE
        spread = _bare_spread(series.value[past], flat) if is_bare else _overdispersion(flat, 1)
        for slot in slots:
            is_regular = _is_regular(slot[past], flat, spread)[slot[rows]]
            if is_regular.any():
                own = _slot_medians(slot[past], series.value[past])[slot[rows]]
                usual = np.where(is_regular, np.maximum(usual, own), usual)
        yield past, now, usual, spread


def _is_enough(days: Series, past: Ints) -> bool:
    if days.kind is Kind.BARE:
        return len(past) >= _LEAST_BARE_HOURS or len(set(days.buckets.day[past])) >= _LEAST_DAYS
    least = _LEAST_P95_SIZE if days.kind is Kind.P95 else _LEAST_SIZE
    return len(past) >= _LEAST_DAYS and days.size[past].sum() >= least


def _level(days: Series, past: Ints) -> float:
    value, size = days.value[past], days.size[past]
    if days.kind is Kind.P95:
        # A day of few turns usually has none beyond the true p95, so look higher among the days.
        return _quantile(value, max(0.5, 0.95 ** _quantile(size, 0.5)))
    median = _quantile(value, 0.5)
    if days.kind is not Kind.SHARE:
        return median
    # The median of rare events is 0, so pool the days that are not far above it.
    kept = surprise(value * size, np.maximum(median * size, 1)) < 3
    return float((value[kept] @ size[kept] + 1) / size[kept].sum())


def _by_week(series: Series, past: Ints, now: Ints, length: int) -> tuple[Floats, float] | None:
    """Traffic has no level apart from its hour and weekday."""
    day, hour, value = series.buckets.day, series.buckets.hour, series.value
    launch = day[past][value[past] > 0].min(initial=day[now[0]])
    past = past[day[past] > launch]
    if np.count_nonzero(np.diff(day[past])) + 1 < _LEAST_DAYS + 3:
        return None
    slot, clock = series.buckets.hour_of_week, day[past] * 24 + hour[past]
    usual = _slot_medians(slot[past], value[past])[slot[now]]
    # A median of four fits its own weeks too well, so the spread is from one week to the next.
    before = clock.searchsorted(clock - 7 * 24)
    is_paired = clock[before] == clock - 7 * 24
    if not is_paired.any():
        return None
    changes = excess(Kind.COUNT, value[past[is_paired]], value[past[before[is_paired]]] + 0.5)
    return np.fmax(usual, _LEAST_COUNT), max(_overdispersion(changes, length), math.sqrt(2))


def _bare_spread(values: Floats, deviations: Floats) -> float:
    spread = _quantile(deviations, _RANK) / _NORMAL_AT_RANK
    if spread > 0:
        return spread
    # Mostly constant, so the rises that it does have are the measure, if they are common.
    rises = deviations[deviations > 0]
    if len(rises) >= _LEAST_DAYS:
        return _quantile(rises, 0.5)
    return max(abs(_quantile(values, 0.5)) / 100, 1e-9)


def _overdispersion(deviations: Floats, length: int) -> float:
    """It counts once it is more than chance would show in this many windows, which overlap."""
    spread = _quantile(deviations, _RANK) / _NORMAL_AT_RANK
    kept = deviations[np.abs(deviations) <= 3 * max(spread, 1)]
    # Their mean square is steadier than the rank, but slow to accept a lasting shift.
    spread = max(math.sqrt(kept @ kept / max(len(kept), 1)), spread / 1.5)
    return spread if spread > 1 + 1.5 * math.sqrt(length / len(deviations)) else 1.0


def _is_regular(slots: Ints, deviations: Floats, spread: float) -> Flags:
    """For each hour of the week, whether it was high most times, and at least twice."""
    high = np.bincount(slots[deviations > 1.5 * spread], minlength=7 * 24)
    return 2 * high > np.maximum(np.bincount(slots, minlength=7 * 24), 2)


def _slot_medians(slots: Ints, values: Floats) -> Floats:
    """The lower median in each hour of the week, or NaN where it has no value."""
    counts = np.bincount(slots, minlength=7 * 24)
    middles = counts.cumsum() - counts + (counts - 1) // 2
    return np.where(counts > 0, values[np.lexsort((values, slots))][middles], np.nan)


def _quantile(values: Floats, rank: float) -> float:
    """As `np.quantile`, which costs ten times as much on arrays this small."""
    ordered, place = np.sort(values), rank * (len(values) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return float(low + (high - low) * (place % 1))
