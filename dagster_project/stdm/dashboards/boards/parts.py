"""What the boards are put together from: kinds of chart, and the charts that several share."""

from collections.abc import Sequence
from typing import Any

from stdm.dashboards.boards import datasets
from stdm.dashboards.boards.model import (
    GRID_WIDTH,
    Chart,
    Dataset,
    Field,
    Kind,
    Unit,
    dimension,
    measure,
)
from stdm.metrics import BANDS, Metric

_BY_FACT = {
    each.fact: each for each in vars(datasets).values() if isinstance(each, Dataset) and each.fact
}


def can_chart(metric: Metric) -> bool:
    return metric.fact in _BY_FACT


def chart(
    title: str, kind: Kind, by: Sequence[Field], *measures: str | Field, **options: Any
) -> Chart:
    """Over the dataset of the first measure's fact. `options` are those of Chart."""
    fields = tuple(measure(each) if isinstance(each, str) else each for each in measures)
    metric = next(field.metric for field in fields if field.metric)
    if len(fields) == 1:
        options.setdefault("description", metric.description)
    dataset = options.pop("dataset", _BY_FACT[metric.fact])
    return Chart(title, kind, dataset, tuple(by), fields, **options)


def tiles(names: Sequence[str], width: int | None = None) -> tuple[Chart, ...]:
    width = width or GRID_WIDTH // len(names)
    fields = map(measure, names)
    return tuple(chart(f.label, Kind.NUMBER, (), f, width=width, is_summary=True) for f in fields)


def trend(title: str, *measures: str | Field, **options: Any) -> Chart:
    return chart(title, Kind.LINES, [DATE], *measures, **options)


def ranking(title: str, by: Sequence[Field], *measures: str | Field, **options: Any) -> Chart:
    """A table, with the highest of its first measure on top."""
    first = measure(measures[0]) if isinstance(measures[0], str) else measures[0]
    return chart(title, Kind.TABLE, by, *measures, **{"order": first, "limit": 50} | options)


def distribution(title: str, label: str, band: str, counted: Field, **options: Any) -> Chart:
    value = BANDS[band].value
    by, order = [dimension(label, band, of=value)], Field("Least", f"min({value})", Unit.COUNT)
    return chart(title, Kind.BARS, by, counted, order=order, is_descending=False, **options)


def latest(title: str, dataset: Dataset, when: Field, *columns: Field, **options: Any) -> Chart:
    """Rows as they are, the newest first."""
    options.setdefault("width", GRID_WIDTH)
    return Chart(title, Kind.TABLE, dataset, (when, *columns), order=when, limit=50, **options)


DATE = dimension("Date", "metric_date", Unit.DATE)
AGENT = dimension("Agent", "agent_name")
SINCE = dimension("Since (UTC)", "first_at", Unit.TIME)
INCIDENT = dimension("Incident", "summary")
STATE = dimension("Status", "status")

STATUS = Chart(
    "Is all well now?",
    Kind.TABLE,
    datasets.STATUS,
    (Field("Of the pipeline and all agents", "line"),),
    width=GRID_WIDTH,
)
ABOUT = Chart(
    "About this data",
    Kind.TABLE,
    datasets.NOTES,
    (Field("Coverage, before any filter", "note"),),
    width=GRID_WIDTH,
)
CREDITS = Chart(
    "Flex Credits, live and test",
    Kind.TABLE,
    datasets.CREDITS,
    (
        Field("Period", "credit_period"),
        Field("Live", "live_credits", Unit.COUNT),
        Field("Test", "test_credits", Unit.COUNT),
        Field("Total", "total_credits", Unit.COUNT),
        Field("Total cost", "cost_usd", Unit.USD),
        Field("Outlook", "credit_outlook"),
    ),
    description="The whole org's month, whatever the filters. Test traffic is metered too. "
    "Each charge counts on its own date. Not an invoice.",
    width=GRID_WIDTH,
    if_empty="Unknown until a run publishes dated sessions.",
    is_summary=True,
)
INCIDENTS = latest(
    "Recent incidents",
    datasets.INCIDENTS,
    SINCE,
    dimension("Last seen (UTC)", "last_at", Unit.TIME),
    STATE,
    AGENT,
    INCIDENT,
    dimension("Likely cause", "cause"),
    description="Of live traffic, on any version and channel.",
    is_summary=True,
)

TOP = ((STATUS,), (ABOUT,))
"""The first rows of every board. A page that draws several boards shows them once."""
