"""From a number to the sessions behind it: the link, and the SQL that the link stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from markupsafe import Markup
from starlette.datastructures import QueryParams

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.dashboards.boards import CHARTS, DATASETS, Chart, Dataset, Field, Kind, Unit
from stdm.dashboards.pages import filters
from stdm.dashboards.pages.visit import Visit, templates
from stdm.dashboards.report import draw
from stdm.dashboards.report.query import Row, View
from stdm.metrics import FACTS, METRICS, Filter, Metric
from stdm.troubleshoot.compare.metrics import can_compare

Values = Mapping[str, Sequence[str]]
"""By a dataset's column, the values that a row may have there. An empty one stands for NULL."""

_CHARTS = {chart.title: chart for chart in CHARTS}
_DATASETS = {each.fact: each for each in DATASETS if each.fact in FACTS.values()}
# Findings and comparisons group by these, though no board does.
_OTHER_DIMENSIONS = {
    "findings": {"subject": "About"},
    "turns": {"topic": "Topic"},
    "actions": {"step_name": "Action"},
    "errors": {"error_pattern": "Pattern"},
}


def _rows(chart: Chart) -> Dataset:
    return chart.dataset.compares or chart.dataset


def _has_rows_of(chart: Chart, metric: Metric) -> bool:
    """A chart of several facts has only their shared columns, and no session's id."""
    fact = _rows(chart).fact
    return bool(fact and (fact.table, fact.where) == (metric.fact.table, metric.fact.where))


@dataclass(frozen=True)
class Drill:
    """The rows that make up a metric's value, in one group of a chart."""

    metric: Metric
    values: Values = field(default_factory=dict)
    chart: Chart | None = None
    """Its own dataset and condition apply."""

    @classmethod
    def parse(cls, query: QueryParams) -> "Drill | None":
        if "metric" not in query:
            return None
        metric, chart = METRICS.get(query["metric"]), _CHARTS.get(query.get("chart", ""))
        values = {name[3:]: query.getlist(name) for name in query if name.startswith("by.")}
        if (
            not (metric and metric.fact.has_traffic and metric.fact in _DATASETS)
            or ("chart" in query and not (chart and _has_rows_of(chart, metric)))
            or values.keys() - cls(metric, chart=chart).dimensions.keys()
        ):
            raise UsageError(
                "This link names a metric, chart or dimension that the boards do not have. "
                "Open the board, and click the number again."
            )
        return cls(metric, values, chart)

    @property
    def dataset(self) -> Dataset:
        return _rows(self.chart) if self.chart else _DATASETS[self.metric.fact]

    @property
    def dimensions(self) -> dict[str, str]:
        """The label of each column that an address may name. No other reaches a query."""
        charts = (chart for chart in CHARTS if _rows(chart) is self.dataset)
        declared = {each.sql: each.label for chart in charts for each in chart.dimensions}
        return {"agent_name": "Agent"} | _OTHER_DIMENSIONS.get(self.dataset.name, {}) | declared

    @property
    def parameters(self) -> dict[str, object]:
        order = {"ms": "wait", "usd": "cost"}.get(self.metric.unit)
        return {
            "metric": self.metric.name,
            "chart": self.chart and self.chart.title,
            **{f"by.{column}": values for column, values in self.values.items()},
            "sort": order,
        }

    def sql(self, where: Filter, also: str | None = None) -> str:
        """A condition on `fct_sessions`. As on a chart, the filter goes by the fact's own date."""
        tests = [where.sql(self.metric.fact), _counts(self.metric), self.chart and self.chart.where]
        tests.append(also)
        for column, values in self.values.items():
            tests.append(
                f"coalesce({column}::varchar, '') in ({', '.join(map(duck.literal, values))})"
            )
        condition = " and ".join(f"({test})" for test in tests if test)
        return f"session_id in (select session_id from ({self.dataset.sql()}) where {condition})"


def _counts(metric: Metric) -> str:
    """The rows that a count or a rate counts, or that a mean or a percentile is of."""
    if metric.count_distinct:
        return f"({metric.count_distinct}) is not null"
    if metric.denominator and metric.unit != "share":
        return f"({metric.observation()}) is not null"
    return f"({(metric.numerator or metric).row_value()}) > 0"


@dataclass(frozen=True)
class BoardLinks:
    """`draw.Links` for one view."""

    visit: Visit
    view: View
    incident_ids: Mapping[tuple[str | None, datetime, str], str] = field(default_factory=dict)
    """By agent, start and summary, which is all that a board knows of an incident."""
    always: Mapping[str, object] = field(default_factory=dict)
    """Parameters that every link carries."""

    def incident(self, row: Row) -> str | None:
        found = self.incident_ids.get((row["Agent"], row["began"], row["Incident"]))
        return found and self.visit.link(f"/incidents/{found}")

    def comparison(self, tile: Chart) -> str | None:
        metric, before = tile.measures[0].metric, self.view.before
        if not (metric and metric.fact.has_traffic and before):
            return None
        return self.visit.link(
            "/compare",
            before=filters.written(before),
            after=filters.written(self.view.current),
            metric=metric.name if can_compare(METRICS[metric.name]) else None,
        )

    def cell(self, chart: Chart, field: Field, row: Row) -> str | None:
        if row and field.unit is Unit.ID:
            is_of_errors = chart.dataset.fact == FACTS["errors"]
            path = f"/sessions/{row[field.label]}"
            return row[field.label] and self.visit.link(path) + "#failing" * is_of_errors
        group = {each: [row[each.label]] for each in chart.dimensions}
        if field in chart.dimensions:
            # A row's name leads where its first number does.
            numbers = (self.cell(chart, each, row) for each in chart.measures)
            return next(filter(None, numbers), None) if field == chart.dimensions[0] else None
        if row and not row[field.label]:
            return None
        later = next((m for m in chart.measures if field.label == f"{m.label} before"), None)
        if later and self.view.before:
            earlier = replace(self, always={"period": filters.written(self.view.before)})
            return earlier._number(chart, later, group)
        return self._number(chart, field, group)

    def points(self, chart: Chart, drawn: dict[str, Any]) -> Markup:
        along = chart.dimensions[0]
        members = [self._members(chart, series["name"], drawn) for series in drawn["series"]]
        rows = []
        for at, point in enumerate(drawn["x"]):
            # A bar's label is its value as text, which "None" would not be.
            value = None if chart.kind is Kind.BARS and point == "None" else point
            numbers = [series["y"][at] for series in drawn["series"]]
            cells = [
                (y, y and self._number(chart, measure, {along: [value]} | group))
                for (measure, group), y in zip(members, numbers, strict=True)
            ]
            rows.append((point, cells))
        table = templates().get_template("points.j2")
        return Markup(table.render(chart=chart, drawn=drawn, rows=rows))

    def _members(
        self, chart: Chart, name: str, drawn: dict[str, Any]
    ) -> tuple[Field, dict[Field, list[Any]]]:
        """A series' measure, and the values of the second dimension that it adds up."""
        if len(chart.dimensions) == 1:
            return next(each for each in chart.measures if each.label == name), {}
        split, named = chart.dimensions[1], {series["name"] for series in drawn["series"]}
        values = dict.fromkeys(row[split.label] for row in self.view.rows[chart.title])
        labels = {value: draw.written(value) for value in values}
        own = [v for v, label in labels.items() if name == (label if label in named else draw.REST)]
        return chart.measures[0], {split: own}

    def _number(self, chart: Chart, measure: Field, group: dict[Field, list[Any]]) -> str | None:
        fact = measure.metric.fact if measure.metric else chart.dataset.fact
        if fact and not fact.has_traffic:
            return self.visit.link("/deliveries")
        if not measure.metric:
            return None
        # The declared formula: a chart of several facts or periods has rewritten it.
        metric = METRICS[measure.metric.name]
        is_own = _has_rows_of(chart, metric)
        changes, values = dict(self.always), {}
        for dimension, members in group.items():
            if dimension.unit is Unit.DATE:
                changes["period"] = members[0]
            else:
                column = dimension.sql if is_own else dimension.column or dimension.sql
                values[column] = ["" if each is None else str(each) for each in members]
        drill = Drill(metric, values, chart if is_own and chart.title in _CHARTS else None)
        return self.visit.link("/sessions", **changes, **drill.parameters)
