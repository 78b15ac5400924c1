"""Finds the stretches in which a metric was not as usual. docs/detector.md gives the method.

`marts` reads series, `baseline` scores each bucket against earlier days, `detector` decides which
scores matter, and `spans` joins those into episodes. `limits` and `new_errors` decide otherwise
and join alike. `judging` runs every rule, and `bare` runs the detector on a series from elsewhere.
"""

from stdm.alerts.detection.bare import detect_series
from stdm.alerts.detection.judging import judge

__all__ = ["detect_series", "judge"]
