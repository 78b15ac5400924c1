"""A chart, as the parameters of one of Superset's standard visualisations."""

from typing import Any
from uuid import NAMESPACE_URL, uuid5

import jinja2

from stdm.common.dbt_files import DIRECTORY
from stdm.dashboards.boards import Chart, Field, Filter, Kind, Unit

Params = dict[str, Any]

_FORMATS = {
    Unit.COUNT: ",d",
    Unit.NUMBER: ",.2~f",
    Unit.SECONDS: ",.2f",
    Unit.USD: "$,.2f",
    Unit.RATE: ".1%",
    Unit.CHANGE: "+.1%",
}
_AXIS_FORMATS = _FORMATS | {
    Unit.COUNT: "SMART_NUMBER",
    Unit.NUMBER: ",.3~f",
    Unit.SECONDS: ",.2~f",
    Unit.RATE: ".1~%",
}
_MOST_ROWS = 50_000


def uuid_of(kind: str, name: str) -> str:
    """Superset knows an object again by its UUID, so each is derived from a name."""
    return str(uuid5(NAMESPACE_URL, f"stdm:{kind}:{name}"))


def for_trino(chart: Chart) -> Chart:
    """Trino lacks percentile_cont. With dbt's macro in its place, charts agree with the marts."""
    macros = (DIRECTORY / "macros/dialects/trino.sql").read_text(encoding="utf-8")
    module = jinja2.Template(macros, extensions=["jinja2.ext.do"]).module
    return chart.with_percentiles(vars(module)["trino__percentile"])


def chart_file(chart: Chart) -> Params:
    draw = {Kind.NUMBER: _number, Kind.TABLE: _table, Kind.BARS: _bars}.get(chart.kind, _trend)
    params = {
        "adhoc_filters": _conditions(chart),
        "row_limit": chart.limit or _MOST_ROWS,
        **draw(chart),
    }
    return {
        "uuid": uuid_of("chart", chart.title),
        "dataset_uuid": uuid_of("dataset", chart.dataset.name),
        "slice_name": title(chart),
        "description": chart.explanation,
        "viz_type": params["viz_type"],
        "params": params,
    }


def title(chart: Chart) -> str:
    """Superset cannot put a unit after a number, so a tile has it in its title."""
    return _heading(chart.measures[0]) if chart.kind is Kind.NUMBER else chart.title


def _conditions(chart: Chart) -> list[Params]:
    conditions: list[Params] = []
    if chart.where:
        conditions.append({"expressionType": "SQL", "sqlExpression": chart.where})
    if column := chart.dataset.filters.get(Filter.DATES):
        # The dashboard's range takes the place of this one.
        unbounded = {"subject": column, "operator": "TEMPORAL_RANGE", "comparator": "No filter"}
        conditions.append({"expressionType": "SIMPLE", **unbounded})
    return [{"clause": "WHERE", **condition} for condition in conditions]


def _metric(field: Field, label: str | None = None) -> Params:
    label = label or field.label
    return {
        "expressionType": "SQL",
        "sqlExpression": field.sql,
        "label": label,
        "hasCustomLabel": True,
    }


def _number(chart: Chart) -> Params:
    [measure] = chart.measures
    return {
        "viz_type": "big_number_total",
        "metric": _metric(measure),
        "y_axis_format": _FORMATS[measure.unit],
        "header_font_size": 0.5,
    }


def _axes(chart: Chart) -> Params:
    measure = chart.measures[0]
    return {
        "x_axis": chart.dimensions[0].sql,
        "metrics": [_metric(each) for each in chart.measures],
        "groupby": [each.sql for each in chart.dimensions[1:]],
        "y_axis_format": _AXIS_FORMATS[measure.unit],
        "y_axis_title": _axis_title(measure),
        "y_axis_title_margin": 45,
        "y_axis_title_position": "Left",
        "y_axis_bounds": [None, chart.ceiling],
        "truncateYAxis": False,
        "rich_tooltip": True,
    }


def _axis_title(measure: Field) -> str:
    return {Unit.SECONDS: "Seconds", Unit.RATE: ""}.get(measure.unit, measure.label)


def _trend(chart: Chart) -> Params:
    is_stacked = chart.kind is Kind.STACK
    return _axes(chart) | {
        "viz_type": "echarts_timeseries_bar" if is_stacked else "echarts_timeseries_line",
        "stack": "Stack" if is_stacked else None,
        "time_grain_sqla": "P1D",
        "x_axis_time_format": "%d %b",
        "tooltipTimeFormat": "%a %d %b %Y",
        "showTooltipTotal": is_stacked,
        "showTooltipPercentage": is_stacked,
        # Without markers, a line of one day would be invisible.
        "markerEnabled": not is_stacked,
        "markerSize": 4,
        "show_legend": len(chart.fields) > 2,
        "legendType": "scroll",
        "legendOrientation": "top",
        "truncate_metric": True,
        "show_empty_columns": True,
    }


def _bars(chart: Chart) -> Params:
    order = chart.order or chart.measures[0]
    return _axes(chart) | {
        "viz_type": "echarts_timeseries_bar",
        "timeseries_limit_metric": None if order in chart.measures else _metric(order),
        "x_axis_sort": order.label,
        "x_axis_sort_asc": not chart.is_descending,
        "xAxisLabelInterval": "0",
        "show_legend": False,
        "show_value": True,
    }


def _heading(field: Field) -> str:
    return f"{field.label} (s)" if field.unit is Unit.SECONDS else field.label


def _table(chart: Chart) -> Params:
    columns = [field.sql for field in chart.dimensions]
    params: Params = {
        "viz_type": "table",
        # Names and messages come from the org, and are not ours to run.
        "allow_render_html": False,
        "table_timestamp_format": "%Y-%m-%d %H:%M",
        "show_cell_bars": False,
        "column_config": {
            _heading(field): {"d3NumberFormat": _FORMATS[field.unit]}
            for field in chart.measures
            if field.unit in _FORMATS
        },
    }
    if not chart.measures:
        is_ascending = str(not chart.is_descending).lower()
        order = [f'["{chart.order.sql}", {is_ascending}]'] if chart.order else []
        return params | {"query_mode": "raw", "all_columns": columns, "order_by_cols": order}
    return params | {
        "query_mode": "aggregate",
        "groupby": columns,
        "metrics": [_metric(field, _heading(field)) for field in chart.measures],
        "timeseries_limit_metric": chart.order and _metric(chart.order, _heading(chart.order)),
        "order_desc": chart.is_descending,
    }
