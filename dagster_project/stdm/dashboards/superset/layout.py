"""A board, as a Superset dashboard: its grid, its filters and its colours."""

import json
from typing import Any

from stdm.dashboards.boards import BOARDS, CHARTS, COLOURS, GRID_WIDTH, Board, Chart, Filter, Kind
from stdm.dashboards.boards.datasets import NOTES, SESSIONS, STATUS
from stdm.dashboards.superset.charts import is_paged, title
from stdm.dashboards.superset.datasets import uuid_of
from stdm.metrics import METRICS

Node = dict[str, Any]

_SHADES = {
    "blue": "#3B76AF",
    "teal": "#3F9B6D",
    "orange": "#E8A33D",
    "red": "#C8504A",
    "grey": "#C4C9D0",
    "slate": "#7D8793",
    "purple": "#8D5BD0",
}
_CSS = """
/* A badge that counts filters would leave a tile no room for its title. */
.filter-counts { display: none !important; }
/* Superset cuts a chart's title after two lines. */
.chart-slice .header-title { display: flex !important; flex-wrap: wrap; font-size: 14px; }
/* The menu moves into the padding, or a tile's title would lose a third of its width. */
.chart-slice .header-title { max-width: none !important; }
.chart-slice .header-controls { margin: 0 -16px 0 -8px; }
.chart-slice[data-test-viz-type="big_number_total"] .header-title { font-size: 12px; }
/* What a chart covers, beside its title or under it. */
.header-title::after { align-self: center; padding-left: 4px; font-size: 11px; opacity: 0.65; }
/* The owner and the time of the import would crowd out the dashboard's title. */
.header-with-actions [data-test="metadata-bar"] { display: none; }
"""


def dashboard_file(board: Board, traffic: str, zone: str) -> Node:
    """`traffic` is where that filter starts."""
    filters = [_filter(board, each, traffic, zone) for each in board.filters]
    return {
        "uuid": uuid_of("dashboard", board.slug),
        "slug": slug(board),
        "dashboard_title": f"Agentforce: {board.title}",
        "description": board.description,
        "published": True,
        "css": _CSS.lstrip() + "".join(_scope(chart) for chart in board.charts if chart.scope),
        "position": _position(board),
        "metadata": {
            "native_filter_configuration": filters,
            "cross_filters_enabled": False,
            "color_scheme": "d3Category10",
            "label_colors": _colours(),
        },
    }


def _scope(chart: Chart) -> str:
    """As CSS, because only a tile can have a subtitle."""
    name, text = (json.dumps(each, ensure_ascii=False) for each in (title(chart), chart.scope))
    return f"[data-test-chart-name={name}] .header-title::after {{ content: {text}; }}\n"


def _colours() -> dict[str, str]:
    """A series that has the label of a dataset's metric is looked up by that metric's name."""
    by_name = {name: COLOURS[each.title] for name, each in METRICS.items() if each.title in COLOURS}
    return {name: _SHADES[colour] for name, colour in (COLOURS | by_name).items()}


def slug(board: Board) -> str:
    return f"stdm-{board.slug}"


def _number(chart: Chart) -> int:
    """Stands for the chart within the bundle. The import puts Superset's own in its place."""
    return CHARTS.index(chart) + 1


def _height(row: tuple[Chart, ...]) -> int:
    """In units of 8 pixels."""
    if row[0].kind is Kind.NUMBER:
        return 18
    if any(map(is_paged, row)):
        return 64
    return 17 if row[0].dataset in (NOTES, STATUS) else 36 if row[0].is_bi_only else 46


def _links(board: Board) -> str:
    """As Markdown. They are relative, because a Superset can be served under any path."""
    return " \N{MIDDLE DOT} ".join(
        f"**{each.title}**" if each is board else f"[{each.title}](../{slug(each)}/)"
        for each in BOARDS
    )


def _position(board: Board) -> Node:
    nodes: Node = {"DASHBOARD_VERSION_KEY": "v2"}

    def add(kind: str, name: str, parents: list[str], **meta: object) -> list[str]:
        nodes[name] = {"type": kind, "id": name, "parents": parents, "children": [], "meta": meta}
        if parents:
            nodes[parents[-1]]["children"].append(name)
        return [*parents, name]

    grid = add("GRID", "GRID_ID", add("ROOT", "ROOT_ID", []))
    top = add("ROW", "ROW-links", grid, background="BACKGROUND_TRANSPARENT")
    add("MARKDOWN", "MARKDOWN-links", top, code=_links(board), width=GRID_WIDTH, height=7)
    for place, charts in enumerate(board.rows):
        row = add("ROW", f"ROW-{place}", grid, background="BACKGROUND_TRANSPARENT")
        for chart in charts:
            add(
                "CHART",
                f"CHART-{_number(chart)}",
                row,
                chartId=_number(chart),
                uuid=uuid_of("chart", chart.title),
                sliceName=title(chart),
                width=chart.width,
                height=_height(charts),
            )
    return nodes


def _filter_id(which: Filter) -> str:
    return f"NATIVE_FILTER-{which.name.lower()}"


def _filter(board: Board, which: Filter, traffic: str, zone: str) -> Node:
    untouched = [_number(chart) for chart in board.charts if which not in chart.dataset.filters]
    is_of_agent = which in (Filter.VERSION, Filter.CHANNEL)
    common: Node = {
        "id": _filter_id(which),
        "type": "NATIVE_FILTER",
        "name": which.value,
        "scope": {"rootPath": ["ROOT_ID"], "excluded": untouched},
        "cascadeParentIds": [_filter_id(Filter.AGENT)] if is_of_agent else [],
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
    }
    if which is Filter.DATES:
        # No default range: one that ends today would be blank on an old export.
        return common | {
            "filterType": "filter_time",
            "description": f"Dates and times are in {zone}.",
            "targets": [{}],
            "controlValues": {},
        }
    column = SESSIONS.filters[which]
    if which is Filter.TRAFFIC:
        # Not "select first value by default": Superset draws no chart once that is cleared.
        common["defaultDataMask"] |= {
            "extraFormData": {"filters": [{"col": column, "op": "IN", "val": [traffic]}]},
            "filterState": {"value": [traffic], "label": traffic},
        }
    return common | {
        "filterType": "filter_select",
        "targets": [{"datasetUuid": uuid_of("dataset", SESSIONS.name), "column": {"name": column}}],
        "controlValues": {"multiSelect": True, "sortAscending": True, "creatable": False},
    }
