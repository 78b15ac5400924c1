"""A chart as a Metabase question, and a board as a Metabase dashboard."""

import json
from collections.abc import Iterator, Mapping

from stdm.dashboards.boards import GRID_WIDTH, Board, Chart, Filter, Kind, Unit
from stdm.dashboards.metabase import filters
from stdm.dashboards.metabase.api import Json

_COLUMNS_PER_UNIT = 24 // GRID_WIDTH
_SHORT, _TALL = 3, 7
_DISPLAYS = {
    Kind.NUMBER: "scalar",
    Kind.LINES: "line",
    Kind.STACK: "bar",
    Kind.BARS: "bar",
    Kind.TABLE: "table",
}
_PERCENT = {"number_style": "percent", "decimals": 1}
_FORMATS: dict[Unit, Json] = {
    # A name that looks like an address is not made a link.
    Unit.TEXT: {"view_as": None, "text_wrapping": True},
    Unit.COUNT: {"decimals": 0},
    Unit.NUMBER: {"decimals": 1},
    Unit.SECONDS: {"decimals": 2, "suffix": " s"},
    Unit.USD: {"number_style": "currency", "currency": "USD"},
    Unit.RATE: _PERCENT,
    Unit.CHANGE: _PERCENT,
}


def question(chart: Chart, schema: str, database_id: int, field_ids: Mapping[str, int]) -> Json:
    native = {
        "query": chart.select(filters.condition(chart.dataset), schema),
        "template-tags": filters.template_tags(chart.dataset, field_ids),
    }
    return {
        "name": chart.title,
        "type": "question",
        "description": chart.explanation,
        "display": _DISPLAYS[chart.kind],
        "dataset_query": {"type": "native", "database": database_id, "native": native},
        "visualization_settings": _looks(chart),
    }


def dashboard(board: Board, card_ids: Mapping[str, int], defaults: Mapping[Filter, object]) -> Json:
    """A chart with no id leaves a gap. To Metabase, a negative id marks a new place on the grid."""
    return {
        "name": board.title,
        "description": board.description,
        "parameters": [filters.parameter(each, defaults.get(each)) for each in board.filters],
        "width": "full",
        "tabs": [],
        "dashcards": [
            place
            | {"id": -number, "card_id": card_id, "visualization_settings": _face(chart)}
            | {"parameter_mappings": [filters.mapping(f, card_id) for f in chart.dataset.filters]}
            for number, (chart, place) in enumerate(_places(board), 1)
            if (card_id := card_ids.get(chart.title))
        ],
    }


def _face(chart: Chart) -> Json:
    """The title on a dashboard. The question keeps its own."""
    return {"card.title": f"{chart.title} ({chart.scope})"} if chart.scope else {}


def _places(board: Board) -> Iterator[tuple[Chart, Json]]:
    top = 0
    for row in board.rows:
        left, height = 0, _SHORT if all(len(chart.fields) == 1 for chart in row) else _TALL
        for chart in row:
            width = chart.width * _COLUMNS_PER_UNIT
            yield chart, {"row": top, "col": left, "size_x": width, "size_y": height}
            left += width
        top += height


def _looks(chart: Chart) -> Json:
    looks: Json = {
        "column_settings": {
            json.dumps(["name", field.label], separators=(",", ":")): _FORMATS[field.unit]
            for field in chart.fields
            if field.unit in _FORMATS
        }
    }
    if chart.kind is Kind.TABLE:
        # Metabase pivots a table of two dimensions and a measure unless told not to.
        return looks | {"table.pivot": False}
    if chart.kind is Kind.NUMBER:
        return looks
    return looks | {
        "graph.dimensions": [field.label for field in chart.dimensions],
        "graph.metrics": [field.label for field in chart.measures],
        "graph.x_axis.scale": "ordinal" if chart.kind is Kind.BARS else "timeseries",
        "graph.y_axis.auto_split": False,
        # Metabase would draw a line across a day that has no value.
        "line.missing": "none",
        **({"stackable.stack_type": "stacked"} if chart.kind is Kind.STACK else {}),
    }
