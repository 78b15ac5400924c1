"""Charts that set several facts, or two periods, side by side. A chart has only one dataset."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from stdm.dashboards.boards.datasets import DATED, SEGMENTED, TRAFFIC
from stdm.dashboards.boards.model import GRID_WIDTH, Chart, Dataset, Field, Kind, Unit, measure
from stdm.metrics import METRICS, Fact, Metric

LEAST_CHANGE = 0.02
"""A smaller relative move is neither better nor worse, or half a board would always be red."""
MUCH_WORSE = 1.25
"""From this multiple of its earlier figure, the agents' table names a measure as worse."""
NOW, BEFORE = "is_current", "not is_current"

_UNIT_NAMES = {"share": ", percent", "ms": ", seconds", "usd": ", USD"}


def _inputs(metric: Metric) -> dict[str, str]:
    """What one row of its fact gives to a metric, by the column that holds it."""
    if metric.numerator:
        part, whole = (each.row_value() for each in metric.parts)
        return {f"{metric.name}_part": part, f"{metric.name}_whole": whole}
    return {f"{metric.name}_part": metric.observation()}


def over_inputs(name: str, condition: str) -> Metric:
    """The same formula, over those rows of a combined dataset that meet the condition."""
    return _only(METRICS[name], condition, _inputs(METRICS[name]))


def over_rows(name: str, condition: str) -> Metric:
    """The same formula, over those rows of its own fact that meet the condition."""
    return _only(METRICS[name], condition, _inputs(METRICS[name]).values())


def _only(metric: Metric, condition: str, inputs: Iterable[str]) -> Metric:
    values = [f"case when {condition} then {each} end" for each in inputs]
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


def in_two_periods(name: str, rows: Dataset) -> Dataset:
    """A BI tool's Dates filter gives no earlier period, so these are the latest two weeks.

    They are counted in hours from the newest session, so that an unfinished day is no drop.
    """
    query = f"""
with newest as (
    select coalesce(max(case when not is_test then started_at end), max(started_at)) as started_at
    from {{fct_sessions}}
)
select
    *,
    started_at > (select started_at - interval '7' day from newest) as is_current,
    1 as scale
from (\n{rows.template}\n) as compared
where started_at > (select started_at - interval '14' day from newest)
"""
    return Dataset(name, query, SEGMENTED, compares=rows)


def with_earlier(now: Metric, before: Metric, label: str | None = None) -> tuple[Field, Field]:
    field = measure(now, label)
    return field, Field(f"{field.label} before", measure(before).sql, field.unit)


def agents(title: str, by: Field, rates: Sequence[str]) -> Chart:
    """Each agent of either period, so that one which has stopped is there too."""
    names = ("session_count", *rates)
    (now, before), *pairs = (
        with_earlier(over_inputs(name, NOW), over_inputs(name, BEFORE)) for name in names
    )
    earlier = f"nullif({before.sql}, 0)"
    worse = ", ".join(
        f"case when {latest.sql} > {MUCH_WORSE} * {other.sql} then '{latest.label}' end"
        for latest, other in pairs
    )
    return Chart(
        title,
        Kind.TABLE,
        in_two_periods("agent_weeks", combined("agents", names)),
        (by,),
        (
            now,
            Field(before.label, earlier, Unit.COUNT),
            Field("Change", f"{now.sql} / (max(scale) * {earlier}) - 1", Unit.CHANGE),
            *(field for pair in pairs for field in pair),
            Field("Worse", f"concat_ws(', ', {worse})"),
        ),
        f"Worse names what rose by more than {MUCH_WORSE - 1:.0%}. It is no test of significance.",
        order=Field("Of both", measure(over_inputs(names[0], "true")).sql, Unit.COUNT),
        limit=50,
        width=GRID_WIDTH,
        is_summary=True,
    )


def added_wait(
    title: str, rows: Dataset, by: Field, mean: str, percentile: str, **options: Any
) -> Chart:
    """Ranks by change, which puts what became slow above what always was."""
    (_, counted), rank = METRICS[mean].parts, f"p{METRICS[percentile].rank}"
    now, before = (over_rows(mean, period).sql() for period in (NOW, BEFORE))
    count = measure(over_rows(counted.name, NOW)).sql
    added = Field("Added minutes", f"({now} - {before}) * {count} / 60000", Unit.NUMBER)
    return Chart(
        title,
        Kind.TABLE,
        in_two_periods(f"{rows.name}_weeks", rows),
        (by,),
        (added, *with_earlier(over_rows(percentile, NOW), over_rows(percentile, BEFORE), rank)),
        "How much longer users waited in all than they would have at the earlier mean.",
        order=added,
        limit=50,
        **options,
    )


def weeks(title: str, name: str, metric_names: Sequence[str], width: int) -> Chart:
    """A row for each metric, with its change."""
    metrics = dict(enumerate((METRICS[each] for each in metric_names), start=1))
    listed = ",\n    ".join(
        f"({place}, '{measure(each).label}{_UNIT_NAMES.get(each.unit, '')}', '{each.fact.name}', "
        f"{ {'higher': 1, 'lower': -1, None: 0}[each.better] })"
        for place, each in metrics.items()
    )
    query = f"""
select facts.*, place, measure, good_sign
from (\n{combined(name, metric_names).template}\n) as facts
inner join (values
    {listed}
) as measures (place, measure, fact, good_sign) on facts.fact = measures.fact
"""

    def value(week: str) -> str:
        cases = (
            f"when {place} then {'100 * ' * (each.unit == 'share')}"
            + measure(over_inputs(each.name, f"place = {place} and {week}")).sql
            for place, each in metrics.items()
        )
        return f"case min(place) {' '.join(cases)} end"

    latest, before = value(NOW), value(BEFORE)
    change = f"({latest}) / nullif({before}, 0) - 1"
    verdict = (
        f"case when abs({change}) >= {LEAST_CHANGE} and min(good_sign) <> 0 then "
        f"case when min(good_sign) * ({change}) > 0 then 'better' else 'worse' end else '' end"
    )
    return Chart(
        title,
        Kind.TABLE,
        in_two_periods(name, Dataset(name, query, SEGMENTED)),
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
