"""An error pattern that an agent has not had for weeks, and that spreads to several sessions."""

import numpy as np

from stdm.alerts.detection.baseline import HISTORY_DAYS
from stdm.alerts.detection.detector import BAR, Verdict
from stdm.alerts.detection.series import DAY, Floats, Series
from stdm.alerts.detection.spans import LEAST_CALM_SIZE, Marks

_NEW_DAYS = 7
_LEAST_SESSIONS, _LEAST_SHARE = 5, 0.002


def check(sessions: Floats, turns: Series, first_day: int) -> Verdict | None:
    """`sessions` first met the pattern in each hour. None if it was never new and spreading."""
    buckets = turns.buckets
    is_new, needs = np.zeros(len(buckets), dtype=bool), np.zeros(len(buckets))
    seen = np.flatnonzero(sessions)
    for first in seen[np.diff(buckets.day[seen], prepend=0) > HISTORY_DAYS]:
        day = buckets.day[first]
        past = turns.with_data(buckets.on_days(day - HISTORY_DAYS, day - 1))
        # In an agent's first week every pattern is new.
        if day < first_day or len(set(buckets.day[past])) < _NEW_DAYS:
            continue
        rows = slice(first, buckets.on_days(day, day + _NEW_DAYS - 1).stop)
        met, exposed = sessions[rows].cumsum(), np.maximum(turns.size[rows].cumsum(), 1)
        # It could be old and rare: score the chance that all its sightings fall this late.
        is_unlikely = 2 * met * np.log1p(turns.size[past].sum() / exposed) > BAR**2
        spread = np.flatnonzero(
            is_unlikely & (met >= np.maximum(_LEAST_SESSIONS, _LEAST_SHARE * exposed))
        )
        if len(spread):
            is_new[rows] = sessions[rows] > 0
            needs[rows] = max(3 * exposed[spread[0]] / met[spread[0]], LEAST_CALM_SIZE)
    if not is_new.any():
        return None
    quiet = np.full(len(buckets), float(DAY))
    return Verdict(Marks(buckets, is_new, is_new, turns.size, needs, quiet), np.zeros(len(buckets)))
