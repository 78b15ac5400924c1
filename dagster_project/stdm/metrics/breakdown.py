"""A metric's change, shared out among the values of a dimension."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics import intervals, statistics
from stdm.metrics.dimensions import Dimension, Split
from stdm.metrics.model import Metric
from stdm.metrics.statistics import Sums

_LEAST_SESSIONS = 5
_LEAST_SESSIONS_FOR_A_MEAN = 10


class Tally(NamedTuple):
    """Some rows' sums on each side."""

    before: Sums = Sums()
    after: Sums = Sums()

    @property
    def both(self) -> Sums:
        return self.before.plus(self.after)

    @property
    def change(self) -> float:
        return self.after.value - self.before.value

    @property
    def least_sessions(self) -> float:
        return min(self.before.sessions, self.after.sessions)


class Tallies(NamedTuple):
    values: Tally = Tally()
    tested: Tally = Tally()
    """The same, but for times, which are tested as logarithms so that a few cannot decide."""


@dataclass(frozen=True)
class Part:
    """The rows with one value of a dimension, and what they add to the metric's change."""

    metric: Metric
    dimension: Dimension
    name: str | None
    own: Tallies
    whole: Tallies
    percentiles: tuple[float | None, ...] = ()

    @property
    def figures(self) -> tuple[float | None, ...]:
        """The metric over these rows, on each side."""
        if self.metric.percentile:
            return self.percentiles
        return tuple(side.value if side.x else None for side in self.own.values)

    @property
    def weights(self) -> tuple[float, float]:
        """Its share of the metric's rows, on each side."""
        own, whole = self.own.values, self.whole.values
        return own.before.x / whole.before.x, own.after.x / whole.after.x

    @property
    def rate_effect(self) -> float:
        """What it adds because its own figure moved."""
        (before, after), whole = self.own.values, self.whole.values
        if before.x and after.x:
            return self.weights[1] * (after.value - before.value)
        # Rows can add to the numerator alone, as an escalation's credits do to a deflection's.
        return (not after.x) * after.y / whole.after.x - (not before.x) * before.y / whole.before.x

    @property
    def mix_effect(self) -> float:
        """What it adds because there is more or less of it, and it is unlike the usual."""
        own = self.own.values
        if not (level := own.before if own.before.x else own.after).x:
            return 0
        return (self.weights[1] - self.weights[0]) * (level.value - self.whole.values.before.value)

    @property
    def shares(self) -> tuple[float, float] | None:
        """Those two as shares of the change. Where each row has one value, all add up to 1."""
        change = self.whole.values.change
        if math.isclose(change, 0, abs_tol=1e-12):
            return None
        return self.rate_effect / change, self.mix_effect / change

    @property
    def share(self) -> float:
        return sum(self.shares or ())

    @property
    def rate_z(self) -> float:
        """The evidence that its own figure moved."""
        return z_of_change(self.metric, self.own.tested)

    @property
    def traffic_z(self) -> float:
        """The evidence that more or fewer of the sessions have it."""
        sides = zip(self.own.values, self.whole.values, strict=True)
        return statistics.z_of_counts(*((own.sessions, whole.sessions) for own, whole in sides))


def z_of_change(metric: Metric, tally: Tally) -> float:
    """0 where there are too few sessions for the test to hold."""
    if metric.unit == "share":
        return statistics.z_of_shares(*tally) if tally.least_sessions >= _LEAST_SESSIONS else 0
    if tally.least_sessions < _LEAST_SESSIONS_FOR_A_MEAN:
        return 0
    return statistics.z_score(tally.change, statistics.variance_of_change(*tally))


@dataclass(frozen=True)
class Breakdown:
    """Each dimension takes one pass over the fact, and one over its own table."""

    con: duck.Connection
    metric: Metric
    split: Split
    quantiles: intervals.Quantiles = field(default_factory=dict)

    @classmethod
    def of(cls, con: duck.Connection, metric: Metric, split: Split) -> "Breakdown":
        wanted = {metric: [metric.rank / 100]} if metric.percentile else {}
        return cls(con, metric, split, intervals.quantiles(con, split, wanted))

    def without(self, part: Part) -> "Breakdown":
        left_out = (*self.split.without, (part.dimension, str(part.name)))
        return replace(self, split=replace(self.split, without=left_out))

    @cached_property
    def whole(self) -> Tallies:
        return self._tallies(None).get(None, Tallies())

    def parts(self, dimension: Dimension, least_sessions: int = 0) -> list[Part]:
        """The largest share of the change first. None at all if a side is empty."""
        if not self.whole.values.least_sessions:
            return []
        parts = [
            Part(self.metric, dimension, name, own, self.whole)
            for name, own in self._tallies(dimension, least_sessions).items()
        ]
        return sorted(parts, key=lambda part: (-part.share, part.name or ""))

    def with_figures(self, parts: list[Part]) -> list[Part]:
        """Sums give no percentile, so these take another pass, for the parts that are shown."""
        if not self.metric.percentile:
            return parts
        found = {
            (dimension, name, is_after): value
            for dimension in {part.dimension for part in parts}
            for name, is_after, value in self.con.sql(
                f"select name, is_after, quantile_cont(value, {self.metric.rank / 100}) "
                f"from ({self._rows(dimension)}) group by all"
            ).fetchall()
        }
        return [
            replace(
                p, percentiles=tuple(found.get((p.dimension, p.name, s)) for s in (False, True))
            )
            for p in parts
        ]

    def moved(self, dimension: Dimension, chance: float) -> list[Part]:
        """The values whose own figure moved, whatever the whole did. The weightiest come first."""
        # Counting rows as independent is far cheaper, and overstates the evidence if anything.
        rough = self._tallies(dimension, by_session=False)
        bar = statistics.z_for(chance, len(rough))
        if all(abs(z_of_change(self.metric, each.tested)) < bar for each in rough.values()):
            return []
        parts = [part for part in self.parts(dimension) if part.name and abs(part.rate_z) >= bar]
        return sorted(parts, key=lambda part: -abs(part.rate_effect))

    def _tallies(
        self, dimension: Dimension | None, least_sessions: int = 0, *, by_session: bool = True
    ) -> dict[str | None, Tallies]:
        terms = {"y": "y"} | (
            {"log": "ln(greatest(value, 0) + 1) * x"} if self.metric.unit == "ms" else {}
        )
        is_grouped = by_session and self.metric.fact.name != "sessions"
        total, grouping = ("sum", "group by name, is_after, session") if is_grouped else ("", "")
        cells = ", ".join(f"{total}({sql}) as {name}" for name, sql in (terms | {"x": "x"}).items())
        rows = self.con.sql(f"""
            select name, is_after, {", ".join(Sums.sql(name, "x") for name in terms)}
            from (select name, is_after, {cells} from ({self._rows(dimension)}) {grouping})
            group by name, is_after
            qualify sum(count(*) filter (x > 0)) over (partition by name) >= {least_sessions}""")
        values: dict[str | None, list[Sums]] = {}
        tests: dict[str | None, list[Sums]] = {}
        for name, is_after, *lists in rows.fetchall():
            for found, cells in ((values, lists[0]), (tests, lists[-1])):
                found.setdefault(name, [Sums(), Sums()])[is_after] = Sums.read(cells)
        return {
            name: Tallies(Tally(*sides), Tally(*tests[name]))
            for name, sides in values.items()
            if any(side.x or side.y for side in sides)
        }

    def _rows(self, dimension: Dimension | None) -> str:
        """The metric's rows, once for each value that they have."""
        fact, (y, x) = self.metric.fact, intervals.row_terms(self.metric, self.quantiles)
        key = dimension and dimension.key(fact)
        # Hashes join and group far faster than ids do.
        column = (
            f"hash({key})" if key else duck.identifier(dimension.column) if dimension else "null"
        )
        rows = (
            f"select {column} as {'key' if key else 'name'}, is_after, "
            f"hash(session_id) as session, ({y})::double as y, ({x})::double as x, "
            f"({self.metric.observation()})::double as value from {self.split.rows(fact)}"
        )
        if not (dimension and key):
            return rows
        names = (
            f"select distinct hash(key) as key, name from ({dimension.values(fact, self.split)})"
        )
        return f"from ({rows}) left join ({names} where name is not null) using (key)"
