"""A metric's value with its uncertainty, taking the session as the unit of chance.

Turns of one session are alike, so counting them as independent would find changes that are not
there.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics.model import Fact, Metric
from stdm.metrics.query import Filter


class Estimate(NamedTuple):
    value: float
    variance: float
    sessions: int
    size: float
    """The metric's denominator."""


def estimate(
    con: duck.Connection, metrics: Sequence[Metric], where: Filter, z: float
) -> dict[str, Estimate]:
    """Each ratio and percentile that is known, by name. `z` is the width of interval intended."""
    found = {}
    for fact in dict.fromkeys(metric.fact for metric in metrics):
        own = [metric for metric in metrics if metric.fact == fact]
        for metric, sums in zip(own, _sums_by_session(con, fact, own, where), strict=True):
            sessions, _, size, *_ = sums
            if sessions and metric.percentile:
                found[metric.name] = _percentile(con, metric, where, int(sessions), size, z)
            elif sessions and sums[1] is not None:
                found[metric.name] = _ratio(*sums)
    return found


def _sums_by_session(
    con: duck.Connection, fact: Fact, metrics: list[Metric], where: Filter
) -> tuple[list[float], ...]:
    """With y a session's numerator and x its denominator: sessions, Σy, Σx, Σy², Σx², Σxy."""
    has_one_row_each = fact.name == "sessions"
    cells, sums = [], []
    for at, metric in enumerate(metrics):
        y, x = f"y{at}", f"x{at}"
        for name, part in ((y, metric.numerator), (x, metric.denominator)):
            value = "null" if part is None else part.row_value() if has_one_row_each else part.sql()
            cells.append(f"({value})::double as {name}")
        terms = (f"({x} > 0)::double", y, x, f"{y} * {y}", f"{x} * {x}", f"{x} * {y}")
        sums.append("[" + ", ".join(f"sum({term})" for term in terms) + "]")
    grouping = "" if has_one_row_each else "group by session_id"
    sessions = f"select {', '.join(cells)} from {fact.table} where {where.sql(fact)} {grouping}"
    return con.execute(f"select {', '.join(sums)} from ({sessions})").fetchall()[0]


def _ratio(n: float, y: float, x: float, yy: float, xx: float, xy: float | None) -> Estimate:
    """The delta method: the spread of each session's distance from the overall ratio."""
    value = y / x
    spread = max(0, yy - 2 * value * (xy or 0) + value**2 * xx) * n / max(1, n - 1)
    return Estimate(value, spread / x**2, int(n), x)


def _percentile(
    con: duck.Connection, metric: Metric, where: Filter, sessions: int, size: float, z: float
) -> Estimate:
    """Woodruff's method: an interval on the rank, read off the distribution."""
    fraction = metric.rank / 100
    margin = z * math.sqrt(fraction * (1 - fraction) / sessions)
    ranks = [max(0, fraction - margin), fraction, min(1, fraction + margin)]
    low, value, high = duck.scalar(
        con,
        f"select quantile_cont({metric.percentile}, {ranks}::double[]) "
        f"from {metric.fact.table} where {where.sql(metric.fact)}",
    )
    return Estimate(value, ((high - low) / (2 * z)) ** 2, sessions, size)
