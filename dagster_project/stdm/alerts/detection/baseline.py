"""Scores each bucket against the days before its own, so that nothing trains its own baseline."""

import math
from dataclasses import dataclass

import numpy as np

from stdm.alerts.detection.series import Floats, Ints, Kind, Series
from stdm.alerts.detection.statistics import deviation, surprise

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
    """For each bucket; NaN where it has no data, or too little history to be judged."""

    usual: Floats
    spread: Floats
    score: Floats
    """The deviation, in spreads."""


def score(series: Series, days: Series, first_day: int) -> Scores:
    """`days` gives the level: an hour is often too thin to have a rate or a p95 of its own."""
    usual, spread, deviations = np.full((3, len(series.buckets)), np.nan)
    for day in np.unique(series.buckets.day[series.buckets.day >= first_day]):
        now = series.with_data(series.buckets.on_days(day, day))
        if not len(now):
            continue
        past, past_days = (
            each.with_data(each.buckets.on_days(day - HISTORY_DAYS, day - 1))
            for each in (series, days)
        )
        if series.kind is Kind.COUNT:
            found = _by_week(series, past, now)
        elif _is_enough(days, past_days):
            found = _by_level(series, past, now, _level(days, past_days))
        else:
            found = None
        if found:
            usual[now], spread[now] = found
            deviations[now] = deviation(series, now, usual[now])
    return Scores(usual, spread, deviations / spread)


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


def _by_level(series: Series, past: Ints, now: Ints, level: float) -> tuple[Floats, float] | None:
    """One level, raised for an hour, or an hour of a weekday, that is regularly above it."""
    if not len(past):
        return None
    flat = deviation(series, past, np.full(len(past), level))
    spread = _spread(series, past, flat)
    usual = np.full(len(now), level)
    buckets = series.buckets
    for slot in (buckets.hour, buckets.day % 7 * 24 + buckets.hour):
        is_regular = _slot_medians(slot[past], flat, least=2)[slot[now]] > 1.5 * spread
        if is_regular.any():
            own = _slot_medians(slot[past], series.value[past], least=2)[slot[now]]
            usual = np.where(is_regular, np.maximum(usual, own), usual)
    if series.kind is Kind.BARE:
        return usual, spread
    # The level is an estimate too.
    return usual, spread * math.sqrt(1 + series.size[now].mean() / series.size[past].sum())


def _by_week(series: Series, past: Ints, now: Ints) -> tuple[Floats, float] | None:
    """Traffic has no level apart from its hour and weekday."""
    day, hour, value = series.buckets.day, series.buckets.hour, series.value
    launch = day[past][value[past] > 0].min(initial=day[now[0]])
    past = past[day[past] > launch]
    if len(set(day[past])) < _LEAST_DAYS + 3:
        return None
    slot, clock = day % 7 * 24 + hour, day[past] * 24 + hour[past]
    usual = _slot_medians(slot[past], value[past], least=1)[slot[now]]
    # A median of four fits its own weeks too well, so the spread is from one week to the next.
    later = day[past] - 7 > launch
    before = past[clock.searchsorted(clock[later] - 7 * 24)]
    changes = deviation(series, past[later], value[before] + 0.5)
    return np.fmax(usual, _LEAST_COUNT), max(_spread(series, past[later], changes), math.sqrt(2))


def _spread(series: Series, past: Ints, deviations: Floats) -> float:
    spread = _quantile(deviations, _RANK) / _NORMAL_AT_RANK
    if series.kind is Kind.BARE:
        if spread > 0:
            return spread
        # Mostly constant, so the rises that it does have are the measure, if they are common.
        rises = deviations[deviations > 0]
        if len(rises) >= _LEAST_DAYS:
            return _quantile(rises, 0.5)
        return max(abs(_quantile(series.value[past], 0.5)) / 100, 1e-9)
    # Overdispersion counts once it is more than chance would show in this many buckets.
    kept = deviations[np.abs(deviations) <= 3 * max(spread, 1)]
    # Their mean square is steadier than the rank, but slow to accept a lasting shift.
    spread = max(math.sqrt(kept @ kept / max(len(kept), 1)), spread / 1.5)
    return spread if spread > 1 + 1.5 / math.sqrt(len(deviations)) else 1.0


def _slot_medians(slots: Ints, values: Floats, least: int) -> Floats:
    """The lower median in each hour of the week, or NaN where it has fewer than `least` values."""
    counts = np.bincount(slots, minlength=7 * 24)
    middles = counts.cumsum() - counts + (counts - 1) // 2
    return np.where(counts >= least, values[np.lexsort((values, slots))][middles], np.nan)


def _quantile(values: Floats, rank: float) -> float:
    """As `np.quantile`, which costs ten times as much on arrays this small."""
    ordered, place = np.sort(values), rank * (len(values) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return float(low + (high - low) * (place % 1))
