"""A chart, as the parameters of one of Superset's standard visualisations."""

from typing import Any

from stdm.dashboards.boards import Chart, Field, Filter, Kind, Unit
from stdm.dashboards.superset.datasets import TIME_COLUMN, macro, uuid_of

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
_MOST_LISTED = 10_000


def for_trino(chart: Chart) -> Chart:
    """Trino lacks percentile_cont."""
    return chart.with_percentiles(macro("trino", "percentile"))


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


def is_paged(chart: Chart) -> bool:
    """Whether it lists the rows of a fact, of which there can be any number."""
    return bool(chart.dataset.fact) and not chart.measures


def _conditions(chart: Chart) -> list[Params]:
    conditions: list[Params] = []
    if chart.where:
        conditions.append({"expressionType": "SQL", "sqlExpression": chart.where})
    if Filter.DATES in chart.dataset.filters:
        # The dashboard's range takes the place of this one.
        unbounded = {"operator": "TEMPORAL_RANGE", "comparator": "No filter"}
        conditions.append({"expressionType": "SIMPLE", "subject": TIME_COLUMN, **unbounded})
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
        "y_axis_title": _axis_title(chart),
        "y_axis_title_margin": 45,
        "y_axis_title_position": "Left",
        "y_axis_bounds": [None, chart.ceiling],
        "truncateYAxis": False,
        "rich_tooltip": True,
    }


def _axis_title(chart: Chart) -> str:
    measure, *others = chart.measures
    return {Unit.SECONDS: "Seconds", Unit.RATE: ""}.get(
        measure.unit, "" if others else measure.label
    )


def _trend(chart: Chart) -> Params:
    is_stacked = chart.kind is Kind.STACK
    return _axes(chart) | {
        "viz_type": "echarts_timeseries_bar" if is_stacked else "echarts_timeseries_line",
        "stack": "Stack" if is_stacked else None,
        "time_grain_sqla": "P1D",
        # A day without rows becomes a gap, where a line would be drawn across it.
        **({} if is_stacked else {"resample_rule": "1D", "resample_method": "asfreq"}),
        "x_axis_time_format": "%d %b",
        "tooltipTimeFormat": "%a %d %b %Y",
        "showTooltipTotal": is_stacked,
        "showTooltipPercentage": is_stacked,
        # Without markers, a line of one day would be invisible.
        "markerEnabled": not is_stacked,
        "markerSize": 4,
        "show_legend": len(chart.fields) > 2,
        "legendType": "plain",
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
        # Superset hides labels that overlap, as they would side by side on a small screen.
        "orientation": "horizontal",
        # The first bar is drawn at the bottom.
        "x_axis_sort_asc": chart.is_descending,
        "y_axis_title_margin": 30,
        "xAxisLabelInterval": "0",
        "show_legend": False,
        "show_value": True,
    }


def _heading(field: Field) -> str:
    return f"{field.label} (s)" if field.unit is Unit.SECONDS else field.label


def _column(dimension: Field) -> Params:
    # An id is for copying, so it gets the width to stay on one line.
    width = {"columnWidth": 290} if dimension.unit is Unit.ID else {}
    return {"customColumnName": dimension.label} | width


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
        }
        | {field.sql: _column(field) for field in chart.dimensions},
    }
    if not chart.measures:
        is_ascending = str(not chart.is_descending).lower()
        order = [f'["{chart.order.sql}", {is_ascending}]'] if chart.order else []
        params |= {"query_mode": "raw", "all_columns": columns, "order_by_cols": order}
        # The limit is for tools that cannot turn pages. Superset warns when it reaches its own.
        pages = {"page_length": chart.limit, "include_search": True} if is_paged(chart) else {}
        return params | pages | {"row_limit": _MOST_LISTED}
    return params | {
        "query_mode": "aggregate",
        "groupby": columns,
        "metrics": [_metric(field, _heading(field)) for field in chart.measures],
        "timeseries_limit_metric": chart.order and _metric(chart.order, _heading(chart.order)),
        "order_desc": chart.is_descending,
    }
