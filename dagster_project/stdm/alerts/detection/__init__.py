"""Finds the stretches in which a metric was not as usual. docs/detector.md gives the method.

`marts` reads series, less the `gaps` in the data. `baseline` sets windows of hours against earlier
days, `detector` decides which of them matter, and `spans` joins their hours into episodes.
`new_errors` decides otherwise and joins alike. `judging` runs every rule, and `bare` runs the
detector on a series from elsewhere.
"""

from stdm.alerts.detection.bare import detect_series
from stdm.alerts.detection.judging import judge

__all__ = ["detect_series", "judge"]
