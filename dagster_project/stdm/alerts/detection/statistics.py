"""How far a value is from its usual level, in standard deviations of sampling noise."""

import numpy as np

from stdm.alerts.detection.series import Floats, Ints, Kind, Series

_SHARES_ABOVE = np.array([0.5, 0.1, 0.05, 0.01])
_TINY = 1e-9


def events(series: Series, rows: Ints, usual: Floats) -> tuple[Floats, Floats]:
    """Observed and expected counts, so that one test serves every kind, and buckets add up."""
    value, size = series.value[rows], series.size[rows]
    match series.kind:
        case Kind.P95:
            # Percentiles are interpolated between values, which hides half a slow one.
            percentiles = series.percentiles[rows]
            slow = (size - 1) * _share_above(percentiles, usual) + (percentiles[:, -1] > usual) / 2
            return slow, size * 0.05
        case Kind.MEAN:
            # As if single values varied by as much as their mean, which is generous for tokens.
            return size * value / np.maximum(usual, _TINY), size
        case _:
            return size * value, size * usual


def surprise(observed: Floats, expected: Floats) -> Floats:
    """The signed root of the Poisson deviance. Unlike a z-score it holds for small counts."""
    observed, expected = np.maximum(observed, _TINY), np.maximum(expected, _TINY)
    deviance = 2 * (observed * np.log(observed / expected) - (observed - expected))
    return np.asarray(np.sign(observed - expected) * np.sqrt(np.maximum(deviance, 0)))


def excess(kind: Kind, observed: Floats, expected: Floats) -> Floats:
    """The surprise, with the sign that makes bad positive."""
    rise = surprise(observed, expected)
    return -rise if kind is Kind.COUNT else rise


def deviation(series: Series, rows: Ints, usual: Floats) -> Floats:
    """Positive is bad. A bare series has no noise to measure by, so it keeps its own unit."""
    if series.kind is Kind.BARE:
        return series.value[rows] - usual
    return excess(series.kind, *events(series, rows, usual))


def _share_above(percentiles: Floats, level: Floats) -> Floats:
    """Read off between each bucket's percentiles. Below the median, only a half is certain."""
    low, high = percentiles[:, :-1], percentiles[:, 1:]
    passed = np.clip((level[:, None] - low + _TINY) / (high - low + _TINY), 0, 1)
    share = _SHARES_ABOVE[0] * np.exp(passed @ np.diff(np.log(_SHARES_ABOVE)))
    return np.asarray(share)
