"""Stretches that are missing from the data: no session of any agent, and sessions again after.

A silent agent beside others that go on is a drop in traffic. When a whole day has nothing at all,
not even a test, a delivery that never came is the likelier cause.
"""

from datetime import date, datetime

import numpy as np

from stdm.alerts.detection.baseline import HISTORY_DAYS
from stdm.alerts.detection.series import HOUR, instant
from stdm.alerts.episode import Gap
from stdm.common import duck

_LEAST_HOURS = 20
"""Under a day, because a neighbouring delivery can hold a few of the missing day's sessions."""
_LEAST_USUAL_SESSIONS = 15
"""Or chance alone would empty a small org's Sunday."""
_WEEK_HOURS = 7 * 24


def find(con: duck.Connection, first: date, as_of: datetime) -> list[Gap]:
    rows = con.execute(f"""
        select epoch_ms(started_at) // {HOUR * 1000}, count(*) filter (not is_test)
        from fct_sessions
        where session_date >= date '{first}' and started_at <= {duck.timestamp(as_of)}
        group by 1 order by 1""").fetchall()
    hours, live = np.array(rows, dtype=np.int64).reshape(-1, 2).T
    gaps = []
    for row in np.flatnonzero(np.diff(hours) > _LEAST_HOURS):
        start, end = hours[row] + 1, hours[row + 1]
        # The same hours of earlier weeks, so that an org that closes at weekends has no gap.
        length = min(end - start, _WEEK_HOURS)
        earlier = [
            live[(hours >= then) & (hours < then + length)].sum()
            for then in start - _WEEK_HOURS * np.arange(1, HISTORY_DAYS // 7 + 1)
            if then + length > hours[0]
        ]
        if earlier and np.median(earlier) >= _LEAST_USUAL_SESSIONS:
            gaps.append(Gap(instant(start * HOUR), instant(end * HOUR)))
    return gaps
