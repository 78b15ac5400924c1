"""The detector on a series of times and values alone."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np

from stdm.alerts.detection import baseline, detector, spans
from stdm.alerts.detection.series import DAY, HOUR, Buckets, Floats, Kind, Series, instant


def detect_series(
    times: Iterable[datetime], values: Iterable[float | None]
) -> list[tuple[datetime, datetime]]:
    """The first and last time of each rise. A time with no zone is UTC."""
    series = bare_series(times, values)
    marks = mark(series, *baseline.score_bare(series))
    start = series.buckets.start
    return [(instant(start[span.first]), instant(start[span.last])) for span in spans.join(marks)]


def mark(series: Series, usual: Floats, score: Floats) -> spans.Marks:
    """Each point is judged alone: with no sample size, neighbours are no independent evidence."""
    is_large = series.value - usual >= (baseline.LEAST_EFFECT - 1) * np.abs(usual)
    return spans.Marks(
        series.buckets,
        opens=is_large & (score > detector.BAR),
        holds=is_large & (score > detector.BAR / 2),
        size=np.where(np.isnan(score), 0, series.size),
        needs=np.ones(len(score)),
        quiet=np.full(len(score), float(spans.QUIET)),
    )


def bare_series(times: Iterable[datetime], values: Iterable[float | None]) -> Series:
    """Blank values are skipped, and the last value of a repeated time counts."""
    points = {
        int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()): value
        for time, value in zip(times, values, strict=True)
        if value is not None and math.isfinite(value)
    }
    start = np.array(sorted(points), dtype=np.int64)
    value = np.array([points[each] for each in start], dtype=np.float64)
    buckets = Buckets(start, start + HOUR, start // DAY, start % DAY // HOUR)
    return Series(Kind.BARE, buckets, value, np.ones(len(start)), np.empty((0, 4)))
