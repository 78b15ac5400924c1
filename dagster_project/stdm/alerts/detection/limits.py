"""A user's fixed limit, in place of the detector."""

import numpy as np

from stdm.alerts.detection.baseline import HISTORY_DAYS
from stdm.alerts.detection.detector import Verdict
from stdm.alerts.detection.series import Kind, Series
from stdm.alerts.detection.spans import QUIET, Marks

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
