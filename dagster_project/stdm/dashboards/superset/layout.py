"""A board, as a Superset dashboard: its grid, its filters and its colours."""

from typing import Any

from stdm.dashboards.boards import CHARTS, COLOURS, Board, Chart, Filter, Kind
from stdm.dashboards.boards.datasets import NOTES, SESSIONS
from stdm.dashboards.superset.charts import title, uuid_of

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


def dashboard_file(board: Board) -> Node:
    return {
        "uuid": uuid_of("dashboard", board.slug),
        "slug": slug(board),
        "dashboard_title": f"Agentforce: {board.title}",
        "description": board.description,
        "published": True,
        # A badge that counts filters would leave a tile no room for its title.
        "css": ".filter-counts { display: none !important; }",
        "position": _position(board),
        "metadata": {
            "native_filter_configuration": [_filter(board, each) for each in board.filters],
            "cross_filters_enabled": False,
            "color_scheme": "d3Category10",
            "label_colors": {name: _SHADES[colour] for name, colour in COLOURS.items()},
        },
    }


def slug(board: Board) -> str:
    return f"stdm-{board.slug}"


def _number(chart: Chart) -> int:
    """Stands for the chart within the bundle. The import puts Superset's own in its place."""
    return CHARTS.index(chart) + 1


def _height(row: tuple[Chart, ...]) -> int:
    """In units of 8 pixels."""
    if row[0].kind is Kind.NUMBER:
        return 16
    return 17 if row[0].dataset is NOTES else 35 if row[0].is_bi_only else 46


def _position(board: Board) -> Node:
    nodes: Node = {"DASHBOARD_VERSION_KEY": "v2"}

    def add(kind: str, name: str, parents: list[str], **meta: object) -> list[str]:
        nodes[name] = {"type": kind, "id": name, "parents": parents, "children": [], "meta": meta}
        if parents:
            nodes[parents[-1]]["children"].append(name)
        return [*parents, name]

    grid = add("GRID", "GRID_ID", add("ROOT", "ROOT_ID", []))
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


def _filter(board: Board, which: Filter) -> Node:
    untouched = [_number(chart) for chart in board.charts if which not in chart.dataset.filters]
    common: Node = {
        "id": f"NATIVE_FILTER-{which.name.lower()}",
        "type": "NATIVE_FILTER",
        "name": which.value,
        "scope": {"rootPath": ["ROOT_ID"], "excluded": untouched},
        "cascadeParentIds": [],
        "defaultDataMask": {"extraFormData": {}, "filterState": {}, "ownState": {}},
    }
    if which is Filter.DATES:
        # No default range: one that ends today would be blank on an old export.
        return common | {"filterType": "filter_time", "targets": [{}], "controlValues": {}}
    source = {
        "datasetUuid": uuid_of("dataset", SESSIONS.name),
        "column": {"name": SESSIONS.filters[which]},
    }
    # Live sorts before Test, so an org sees its live traffic, or else its test traffic.
    starts_set = which is Filter.TRAFFIC
    return common | {
        "filterType": "filter_select",
        "targets": [source],
        "requiredFirst": starts_set,
        "controlValues": {
            "multiSelect": True,
            "sortAscending": True,
            "creatable": False,
            "defaultToFirstItem": starts_set,
        },
    }
