"""Charts that set metrics of several facts side by side. A BI tool's chart has only one dataset."""

from collections.abc import Sequence

from msgspec.structs import replace

from stdm.dashboards.boards.datasets import DATED, SEGMENTED, TRAFFIC
from stdm.dashboards.boards.model import Chart, Dataset, Field, Kind, Unit, measure
from stdm.metrics import METRICS, Fact, Metric

LEAST_CHANGE = 0.02
"""A smaller relative move is neither better nor worse, or half a board would always be red."""

_UNIT_NAMES = {"share": ", percent", "ms": ", seconds", "usd": ", USD"}


def _inputs(metric: Metric) -> dict[str, str]:
    """What one row of its fact gives to a metric, by the column that holds it."""
    if metric.numerator:
        part, whole = (each.row_value() for each in metric.parts)
        return {f"{metric.name}_part": part, f"{metric.name}_whole": whole}
    return {f"{metric.name}_part": metric.observation()}


def over_inputs(name: str, condition: str = "true") -> Metric:
    """The same formula, over those rows of a combined dataset that meet the condition."""
    metric = METRICS[name]
    values = [f"case when {condition} then {column} end" for column in _inputs(metric)]
    if metric.percentile:
        return replace(metric, percentile=values[0])
    if metric.numerator:
        parts = zip(metric.parts, values, strict=True)
        part, whole = (replace(each, count=None, sum=value) for each, value in parts)
        return replace(metric, numerator=part, denominator=whole)
    return replace(metric, count=None, sum=values[0])


def combined(name: str, metric_names: Sequence[str]) -> Dataset:
    """The rows of each fact that these metrics are of, with the inputs of each as columns."""
    metrics = [METRICS[each] for each in metric_names]

    def rows(fact: Fact) -> str:
        cells = "".join(
            f",\n    cast({sql if metric.fact == fact else 'null'} as double precision) as {column}"
            for metric in metrics
            for column, sql in _inputs(metric).items()
        )
        return (
            f"select\n    '{fact.name}' as fact, {fact.date} as metric_date, "
            f"{fact.time} as started_at,\n    agent_name, agent_version, channel, is_test, "
            f"{TRAFFIC} as traffic{cells}\nfrom {{{fact.table}}}\nwhere {fact.where}"
        )

    query = "\nunion all\n".join(map(rows, dict.fromkeys(metric.fact for metric in metrics)))
    return Dataset(name, query, DATED | SEGMENTED, Fact(name, name, "metric_date"))


def weeks(title: str, name: str, metric_names: Sequence[str], width: int) -> Chart:
    """A row for each metric, with its change. Weeks are counted in hours from the newest session,
    so that an unfinished day does not read as a drop.
    """
    metrics = dict(enumerate((METRICS[each] for each in metric_names), start=1))
    listed = ",\n    ".join(
        f"({place}, '{measure(each).label}{_UNIT_NAMES.get(each.unit, '')}', '{each.fact.name}', "
        f"{ {'higher': 1, 'lower': -1, None: 0}[each.better] })"
        for place, each in metrics.items()
    )
    query = f"""
with newest as (
    select coalesce(max(case when not is_test then started_at end), max(started_at)) as started_at
    from {{fct_sessions}}
),
measures (place, measure, fact, good_sign) as (values
    {listed}
)
select
    facts.*, place, measure, good_sign,
    started_at > (select started_at - interval '7' day from newest) as is_latest
from (\n{combined(name, metric_names).template}\n) as facts
inner join measures on facts.fact = measures.fact
where started_at > (select started_at - interval '14' day from newest)
"""

    def value(week: str) -> str:
        cases = (
            f"when {place} then {'100 * ' * (each.unit == 'share')}"
            + measure(over_inputs(each.name, f"place = {place} and {week}")).sql
            for place, each in metrics.items()
        )
        return f"case min(place) {' '.join(cases)} end"

    latest, before = value("is_latest"), value("not is_latest")
    change = f"({latest}) / nullif({before}, 0) - 1"
    verdict = (
        f"case when abs({change}) >= {LEAST_CHANGE} and min(good_sign) <> 0 then "
        f"case when min(good_sign) * ({change}) > 0 then 'better' else 'worse' end else '' end"
    )
    return Chart(
        title,
        Kind.TABLE,
        Dataset(name, query, SEGMENTED),
        (Field("Measure", "measure"),),
        (
            Field("Latest", latest, Unit.NUMBER),
            Field("Before", before, Unit.NUMBER),
            Field("Change", change, Unit.CHANGE),
            Field("Trend", verdict),
        ),
        "Up to the newest session, whatever the Dates filter says. Change is relative.",
        order=Field("Place", "min(place)", Unit.COUNT),
        is_descending=False,
        width=width,
        is_bi_only=True,
    )
