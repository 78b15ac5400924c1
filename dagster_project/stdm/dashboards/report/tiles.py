"""A headline number, and how it moved since the period before."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stdm.common.wording import count
from stdm.dashboards.report.reading import View
from stdm.dashboards.report.units import Unit, written

_LEAST_COLOURED = 0.02
"""A smaller relative move stays grey, or half the page would always be red."""


class Reading(NamedTuple):
    value: str
    note: str
    change: str = ""
    tone: Literal["better", "worse", "neutral"] = "neutral"


@dataclass(frozen=True)
class Tile:
    title: str
    column: str
    unit: Unit
    meaning: str
    better: Literal["higher", "lower"] | None = None
    if_empty: str = "No data"

    def read(self, view: View) -> Reading:
        now, before = (view.totals(is_current=each).get(self.column) for each in (True, False))
        value = written(now, self.unit)
        if now is None:
            return Reading(value, self.if_empty)
        if before is None:
            return Reading(value, "No earlier figure")
        note = f"from {written(before, self.unit)}"
        days, days_before = len(view.window.current), len(view.window.before)
        suffix = "%"
        if self.unit in ("count", "usd") and days != days_before:
            # Totals of unequal periods would show growth that is only more days.
            now, before = now / days, before / days_before
            note, suffix = f"{note} in {count(days_before, 'day')}", "% a day"
        if self.unit == "share":
            # Of the figures as written, so that a reader's subtraction agrees.
            move, suffix = round(100 * (round(now, 3) - round(before, 3)), 1), " pts"
        elif before:
            move = round(100 * (now / before - 1), 1)
        else:
            return Reading(value, note)
        if not move:
            return Reading(value, note, f"±0{suffix}")
        change = f"{'▲' if move > 0 else '▼'} {abs(move):,.1f}{suffix}"
        if self.better is None or abs(now - before) < _LEAST_COLOURED * before:
            return Reading(value, note, change)
        is_better = (move > 0) == (self.better == "higher")
        return Reading(value, note, change, "better" if is_better else "worse")
