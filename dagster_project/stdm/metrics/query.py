"""The one filter on the facts, and the query of some metrics under it."""

import calendar
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import groupby
from typing import Any

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.metrics.model import Fact, Metric

Period = tuple[date, date]
"""Its first day and its last, in the reporting time zone."""


@dataclass(frozen=True)
class Filter:
    """What it leaves as None matches everything. A row is in the period in which it started."""

    agent: str | None = None
    version: str | None = None
    channel: str | None = None
    period: Period | None = None
    is_test: bool | None = False
    span: tuple[datetime, datetime] | None = None
    """From one instant until just before another, where days are too coarse."""

    def sql(self, fact: Fact) -> str:
        """A condition on the fact's table."""
        named = {"agent_name": self.agent, "agent_version": self.version, "channel": self.channel}
        tests = [is_named(column, name) for column, name in named.items() if name]
        if self.is_test is not None:
            tests.append("is_test" if self.is_test else "not is_test")
        dates = []
        if self.period:
            first, last = self.period
            dates.append(f"{fact.date} between date '{first}' and date '{last}'")
        if self.span:
            start, end = map(duck.timestamp, self.span)
            dates.append(f"{fact.time} >= {start} and {fact.time} < {end}")
        return " and ".join([fact.where, *dates, *(tests if fact.has_traffic else ())])


def is_named(column: str, name: str) -> str:
    """Salesforce's API names ignore letter case."""
    return f"lower({column}) = lower({duck.literal(name)})"


def select(
    metrics: Sequence[Metric],
    where: Filter,
    by: Mapping[str, str] | None = None,
    also: str = "true",
) -> str:
    """Metrics of one fact, under their names. `by` names what to group by, and `also` narrows."""
    (fact,) = {metric.fact for metric in metrics}
    groups = by or {}
    columns = groups.items(), ((metric.name, metric.sql()) for metric in metrics)
    cells = ", ".join(f"{sql} as {duck.identifier(name)}" for some in columns for name, sql in some)
    query = f"select {cells} from {fact.table} where {where.sql(fact)} and ({also})"
    return f"{query} group by {', '.join(groups.values())}" if groups else query


def measure(con: duck.Connection, metrics: Sequence[Metric], where: Filter) -> dict[str, Any]:
    """The value of each metric, of any facts, by its name."""
    values: dict[str, Any] = {}
    by_fact = sorted(metrics, key=lambda metric: metric.fact.name)
    for _, of_one_fact in groupby(by_fact, key=lambda metric: metric.fact):
        values |= duck.records(con, select(list(of_one_fact), where))[0]
    return values


def parse_period(text: str) -> Period:
    """A month, a day, or FIRST..LAST of either, as users type them."""
    first, _, last = text.partition("..")
    try:
        period = _span(first)[0], _span(last or first)[1]
    except ValueError:
        raise UsageError(
            f"Write {text} as 2026-11, 2026-11-03 or 2026-11-01..2026-11-07."
        ) from None
    if period[0] > period[1]:
        raise UsageError(f"The period {text} ends before it starts.")
    return period


def _span(text: str) -> Period:
    if len(text) > len("2026-11"):
        return date.fromisoformat(text), date.fromisoformat(text)
    first = date.fromisoformat(f"{text}-01")
    return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
