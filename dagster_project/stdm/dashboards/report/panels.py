"""The kinds of panel. A chart gives `page.js` its figure, or None when it has nothing to draw."""

from collections import defaultdict
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import Any, ClassVar, Literal, NamedTuple

from stdm.dashboards.report.reading import View
from stdm.dashboards.report.units import Unit, written

Figure = dict[str, Any]
"""Names in it are plain text, which `page.js` keeps Plotly from reading as markup."""

_COLOURS = ("blue", "orange", "teal", "purple", "yellow")


class Series(NamedTuple):
    name: str
    column: str
    colour: str = "blue"


class Column(NamedTuple):
    heading: str
    name: str
    unit: Unit = "count"


@dataclass(frozen=True)
class Panel:
    is_table: ClassVar[bool] = False

    title: str
    note: str
    query: str
    _: KW_ONLY
    if_empty: str = "Nothing in this period."
    is_detail: bool = False
    """Left off the page for management."""


@dataclass(frozen=True)
class Trend(Panel):
    """Days of both periods. With no series given, each name in the query's rows is one."""

    shape: Literal["lines", "bars"]
    unit: Unit
    series: tuple[Series, ...] = ()
    marks_incidents: bool = False

    @property
    def has_legend(self) -> bool:
        return len(self.series) != 1

    def figure(self, view: View) -> Figure | None:
        days = view.window.both.days
        # A day with no rows had no sessions, but it has no rate.
        gap = 0 if self.unit == "count" else None
        drawn = [
            {"name": name, "colour": colour, "y": [_rounded(by_day.get(day, gap)) for day in days]}
            for name, colour, by_day in self._series(view)
            if any(value or (value == 0 and self.shape == "lines") for value in by_day.values())
        ]
        if not drawn:
            return None
        return {
            "shape": self.shape,
            "unit": self.unit,
            "x": [str(day) for day in days],
            "series": drawn,
            "daysBefore": len(view.window.before),
            "incidents": _incidents(view) if self.marks_incidents else [],
        }

    def _series(self, view: View) -> list[tuple[str, str, dict[date, Any]]]:
        rows = [row for row in view.rows[self.query] if row["day"]]
        if self.series:
            return [(s.name, s.colour, {r["day"]: r[s.column] for r in rows}) for s in self.series]
        by_name: dict[str | None, dict[date, Any]] = defaultdict(dict)
        for row in rows:
            by_name[row["name"]][row["day"]] = row["value"]
        return [
            ("All others", "grey", by_day)
            if name is None
            else (written(name, "text"), _COLOURS[place], by_day)
            for place, (name, by_day) in enumerate(by_name.items())
        ]


@dataclass(frozen=True)
class Distribution(Panel):
    """Shares of the current period, by band."""

    has_legend: ClassVar[bool] = False

    counted: str

    def figure(self, view: View) -> Figure | None:
        rows = view.rows[self.query]
        if not (total := sum(row["value"] for row in rows)):
            return None
        shares = [_rounded(row["value"] / total) for row in rows]
        return {
            "shape": "bands",
            "unit": "share",
            "x": [row["name"] for row in rows],
            "series": [{"name": self.counted, "colour": "blue", "y": shares}],
        }


@dataclass(frozen=True)
class Table(Panel):
    """Named rows. A ranked table draws its first column of numbers as bars."""

    is_table: ClassVar[bool] = True

    heading: str
    columns: tuple[Column, ...]
    colour: str | None = "blue"


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)


def _incidents(view: View) -> list[dict[str, Any]]:
    """Numbered as in the list of incidents."""
    shown = view.window.both
    return [
        {
            "number": number,
            "first": str(max(row["first_day"], shown.first)),
            "last": str(min(row["last_day"], shown.last)),
        }
        for number, row in enumerate(view.rows["incidents"], start=1)
        if row["agent_name"] and row["last_day"] >= shown.first and row["first_day"] <= shown.last
    ]
