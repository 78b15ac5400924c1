"""Boards as HTML, from the rows of a view. It runs no query."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import jinja2
from markupsafe import Markup

from stdm.common import wording
from stdm.dashboards.boards import BOARDS, COLOURS, Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.combined import LEAST_CHANGE
from stdm.dashboards.boards.definitions import PIPELINE
from stdm.dashboards.boards.parts import INCIDENTS
from stdm.dashboards.report.query import Period, Row, Status, View

_PLOTLY_GOES_HERE = "<!-- plotly -->"
_LONGEST_TEXT = 300
_PALETTE = ("blue", "orange", "teal", "purple", "yellow", "pink", "slate")
REST = "(other)"


@dataclass(frozen=True)
class Page:
    as_of: datetime
    zone: str
    views: list[View]
    status: Status | None
    about: str = ""
    pipeline: View | None = None
    dated: Period | None = None
    """Makes it the dated page for management."""


class Change(NamedTuple):
    note: str
    move: str = ""
    tone: Literal["better", "worse", "neutral"] = "neutral"


class Links(Protocol):
    """Where a board's numbers lead. The report, which is one file, has none."""

    def cell(self, chart: Chart, field: Field, row: Row) -> str | None:
        """The address behind a table's cell or, with an empty row, a tile."""

    def comparison(self, tile: Chart) -> str | None:
        """The address that says why a tile moved."""

    def incident(self, row: Row) -> str | None: ...

    def points(self, chart: Chart, drawn: dict[str, Any]) -> Markup:
        """A figure's points as plain links."""


def board(shown: Board, view: View, links: Links | None = None) -> Markup:
    """One board's tiles and cards. `charts.js` draws the figure that a chart's element holds."""
    return Markup(templates().get_template("board.j2").render(board=shown, view=view, links=links))


def status_line(status: Status) -> Markup:
    """Whether all is well. `charts.js` changes it if the data is stale when it is read."""
    return Markup(templates().get_template("status.j2").render(status=status))


def page(shown: Page) -> bytes:
    """One file that holds all it needs."""
    html = wording.inert(templates().get_template("page.j2").render(page=shown)).encode()
    # Plotly is most of the file and must stay as it is, so it is joined afterwards, as bytes.
    script = b"<script>%b</script>" % plotly().read_bytes() if shown.views else b""
    return html.replace(_PLOTLY_GOES_HERE.encode(), script)


def plotly() -> Path:
    """The library that Plotly's Python package carries, without the cost of importing that."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        {each.__name__: each for each in (written, change, figure, caveat, why_empty)},
        draw=board,
        status_line=status_line,
        Period=Period,
        wording=wording,
        Kind=Kind,
        BOARDS=BOARDS,
        INCIDENTS=INCIDENTS,
        PIPELINE=PIPELINE,
    )
    return environment


def written(value: Any, unit: Unit = Unit.TEXT, *, in_full: bool = False) -> str:
    """`in_full` keeps every digit of millions, for figures that a reader adds up."""
    if value is None:
        return "\N{EN DASH}"
    match unit:
        case Unit.NUMBER if value < 100:
            return f"{value:z.1f}"
        case Unit.COUNT | Unit.NUMBER:
            return f"{value / 1e6:,.1f}M" if value >= 1e6 and not in_full else f"{value:,.0f}"
        case Unit.RATE:
            return f"{value:.1%}"
        case Unit.CHANGE:
            return f"{value:+z.1%}"
        case Unit.SECONDS:
            return f"{value:,.2f} s"
        case Unit.USD if 0 <= value < 1:
            return f"${value:.3f}"
        case Unit.USD:
            return f"${value:,.0f}" if value >= 1000 else f"${value:,.2f}"
        case Unit.TIME:
            return f"{value.day} {value:%b %Y, %H:%M}"
    return str(value) if len(value) <= _LONGEST_TEXT else f"{value[:_LONGEST_TEXT]}…"


def caveat(chart: Chart, view: View) -> str:
    """What the chart needs and the period lacks."""
    return " ".join(view.gaps[need] for need in chart.needs if need in view.gaps)


def why_empty(chart: Chart, view: View) -> str:
    """Says that nothing happened only if the data that would show it has arrived."""
    fact = (chart.dataset.compares or chart.dataset).fact
    if fact and fact.needs:
        return caveat(chart, view) or chart.if_empty
    # A population can rest on other data than its metric does, as escalation's does on messages.
    core = [need for need in view.gaps if need.is_core and (chart.needs or chart.where)]
    suspects = [need for need in (*chart.needs, *core) if need in view.gaps or not need.lacking]
    reasons = {need: view.gaps.get(need, f"{need.reason}.") for need in suspects}
    wholly_lacking = [text for need, text in reasons.items() if text == f"{need.reason}."]
    return next(iter(wholly_lacking), " ".join(reasons.values())) or chart.if_empty


def change(tile: Chart, view: View) -> tuple[float | None, Change]:
    """A tile's value, and how it moved since the period before."""
    [field] = tile.measures
    values = {row["is_current"]: row[field.label] for row in view.rows[tile.title]}
    is_total = bool(field.metric and not field.metric.denominator)
    # With no rows at all, a plain count is a true 0.
    value = values.get(True, 0 if is_total and not tile.needs else None)
    now, before = value, values.get(False)
    if now is None:
        return None, Change(why_empty(tile, view))
    if before is None or not view.before:
        return value, Change("No earlier figure" if view.before and tile.dataset.filters else "")
    note, suffix = f"from {written(before, field.unit)}", "%"
    days, days_before = len(view.current.days), len(view.before.days)
    if is_total and view.scale != 1:
        now, before = now / days, before / days_before
        note = f"from {written(before, _daily(field))} to {written(now, _daily(field))} a day"
    elif is_total and days != days_before:
        note = f"{note} in {wording.count(days_before, 'day')}"
    if field.unit is Unit.RATE:
        # Of the figures as written, so that a reader's subtraction agrees.
        move, suffix = round(100 * (round(now, 3) - round(before, 3)), 1), " pts"
    elif before and not (is_total and caveat(tile, view)):
        move = round(100 * (now / before - 1), 1)
    else:
        return value, Change(note)
    arrow = f"{'▲' if move > 0 else '▼'} {abs(move):,.1f}{suffix}" if move else f"±0{suffix}"
    better = field.metric and field.metric.better
    if not (move and better) or abs(now - before) < LEAST_CHANGE * before:
        return value, Change(note, arrow)
    return value, Change(note, arrow, "better" if (move > 0) == (better == "higher") else "worse")


def _daily(total: Field) -> Unit:
    return Unit.NUMBER if total.unit is Unit.COUNT else total.unit


def figure(chart: Chart, view: View) -> dict[str, Any] | None:
    """For `charts.js`, or None with nothing to draw. A day with no value is a gap, never a 0."""
    series = _series(chart, view)
    if not series:
        return None
    is_trend = chart.kind is not Kind.BARS
    points = view.both.days if is_trend else list(next(iter(series.values())))
    fixed = {COLOURS[name] for name in series if name in COLOURS}
    free = iter([colour for colour in _PALETTE if colour not in fixed])
    return {
        "shape": chart.kind.name.lower(),
        "unit": chart.measures[0].unit.name.lower(),
        "x": [str(point) for point in points],
        "series": [
            {
                "name": name,
                "colour": COLOURS.get(name) or next(free, "grey"),
                "y": [round(values[x], 4) if x in values else None for x in points],
            }
            for name, values in series.items()
        ],
        "daysBefore": len(view.before.days) if view.before else 0,
        "filling": str(view.filling) if view.filling in points else None,
        "incidents": _marks(view),
    }


def _series(chart: Chart, view: View) -> dict[str, dict[Any, float]]:
    """The known values by series, which are the measures or else a second dimension's values."""
    along, *split = (field.label for field in chart.dimensions)
    found: dict[str, dict[Any, float]] = defaultdict(lambda: defaultdict(float))
    for field in chart.measures:
        for row in view.rows[chart.title]:
            if row[field.label] is not None:
                name = written(row[split[0]]) if split else field.label
                found[name][row[along]] += float(row[field.label])
    if not split:
        return found
    if chart.kind is Kind.LINES:
        # Percentiles do not add up to a rest, so only those with the highest peaks are drawn.
        highest = sorted(found, key=lambda name: (-max(found[name].values()), name))
        return {name: found[name] for name in highest[: len(_PALETTE)]}
    ranked = sorted(found.keys() - {REST}, key=lambda name: (-sum(found[name].values()), name))
    for name in ranked[len(_PALETTE) :]:
        for point, value in found[name].items():
            found[REST][point] += value
    return {name: found[name] for name in [*ranked[: len(_PALETTE)], REST] if name in found}


def _marks(view: View) -> list[dict[str, Any]]:
    """The agents' incidents, numbered as in their list."""
    first, last = view.both
    return [
        {
            "number": number,
            "first": str(max(row["began"].date(), first)),
            "last": str(min(row["seen"].date(), last)),
        }
        for number, row in enumerate(view.rows[INCIDENTS.title], start=1)
        if row["Agent"] and row["seen"].date() >= first and row["began"].date() <= last
    ]
