"""What a metric is, and its formula as SQL that suits DuckDB, PostgreSQL and Trino."""

from typing import Literal

from msgspec import Struct

Unit = Literal["count", "share", "ms", "usd", "number"]


class Need(Struct, frozen=True, forbid_unknown_fields=True):
    """Data that some metrics cannot do without."""

    reason: str
    is_core: bool = False
    """Every org has it, so over no rows at all a count that needs it is 0."""
    lacking: str | None = None
    """A condition on `fct_sessions`, for the sessions that are without it."""


class Fact(Struct, frozen=True, forbid_unknown_fields=True):
    """The rows that some metrics are of."""

    name: str
    table: str
    date: str
    time: str = "started_at"
    where: str = "true"
    needs: Need | None = None
    """The data without which it has no rows."""
    has_traffic: bool = True
    """Whether each row has an agent, version, channel and `is_test`. The logs' rows do not."""


class Band(Struct, frozen=True, forbid_unknown_fields=True):
    """Named ranges of a value."""

    fact: str
    value: str
    starts: dict[str, int]

    def sql(self) -> str:
        highest_first = reversed(self.starts.items())
        cases = (f"when {self.value} >= {start} then '{name}'" for name, start in highest_first)
        return f"case {' '.join(cases)} end"


class Dialect:
    """The parts of a formula that an engine, or a stored table, may need in another form."""

    def fraction(self, value: str) -> str:
        """A value that is not whole, on its way into a sum."""
        return value

    def percentile(self, value: str, fraction: float) -> str:
        return f"percentile_cont({fraction}) within group (order by {value})"


STANDARD = Dialect()


class Metric(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The top of `dbt/metrics.yml` explains the fields."""

    name: str
    fact: Fact
    label: str
    description: str
    column: str
    aggregates: tuple[str, ...]
    unit: Unit = "count"
    better: Literal["higher", "lower"] | None = None
    needs: Need | None = None
    compare: bool | str = False
    salesforce: str | None = None
    difference: str = ""

    count: str | None = None
    count_distinct: str | None = None
    sum: str | None = None
    percentile: str | None = None
    rank: int = 50
    numerator: "Metric | None" = None
    denominator: "Metric | None" = None

    def __post_init__(self) -> None:
        formulas = (self.count, self.count_distinct, self.sum, self.percentile, self.numerator)
        if len([formula for formula in formulas if formula]) != 1:
            raise ValueError("give one of count, count_distinct, sum, percentile and numerator")
        if bool(self.percentile or self.numerator) != bool(self.denominator):
            raise ValueError("`denominator` goes with `percentile` and with `numerator`")
        if any(not (part.count or part.sum) for part in (self.numerator, self.denominator) if part):
            raise ValueError("`numerator` and `denominator` must each be a count or a sum")
        if self.compare and not self.denominator:
            raise ValueError("only a ratio or a percentile can be compared")

    @property
    def title(self) -> str:
        return self.label if self.percentile else self.label[0].upper() + self.label[1:]

    @property
    def compare_label(self) -> str:
        return self.compare if isinstance(self.compare, str) else self.label

    @property
    def if_unknown(self) -> str:
        """Why it is NULL."""
        return self.needs.reason if self.needs else "No data"

    @property
    def is_fractional(self) -> bool:
        """Whether it adds up values that are not whole."""
        summed = self.numerator or self
        return bool(summed.sum) and summed.unit in ("usd", "number")

    @property
    def parts(self) -> "tuple[Metric, Metric]":
        """A ratio's numerator and denominator."""
        if not (self.numerator and self.denominator):
            raise TypeError(f"{self.name} is no ratio")
        return self.numerator, self.denominator

    def row_value(self) -> str:
        """What one row adds to a count or a sum. NULL where that is unknown."""
        if self.count:
            return "1" if self.count == "true" else f"cast(({self.count}) as integer)"
        return str(self.sum)

    def observation(self) -> str:
        """One row's own value, for a mean or a percentile. NULL outside the metric's population."""
        if self.numerator:
            part, whole = (each.row_value() for each in self.parts)
            return f"case when {whole} > 0 then {part} end"
        return self.percentile or self.row_value()

    def sql(self, dialect: Dialect = STANDARD) -> str:
        """An aggregate over rows of its fact."""
        if self.percentile:
            return dialect.percentile(self.percentile, self.rank / 100)
        if self.numerator:
            part, whole = (each.sql(dialect) for each in self.parts)
            return f"cast({part} as double precision) / nullif({whole}, 0)"
        if self.count_distinct:
            return f"count(distinct {self.count_distinct})"
        if self.count == "true":
            return "count(*)"
        if self.count and not self.needs:
            return f"count(case when {self.count} then 1 end)"
        value = dialect.fraction(self.row_value()) if self.is_fractional else self.row_value()
        return f"sum({value})" if self.needs else f"coalesce(sum({value}), 0)"

    def written(self, value: float | None, sign: str = "") -> str:
        """A value as text. With the sign "+", a change."""
        if value is None:
            return "unknown"
        match self.unit:
            case "share":
                return f"{value:{sign}.2%}"
            case "ms":
                return f"{value:{sign},.0f} ms"
            case "usd":
                return f"{value:{sign},.3f} USD"
        return f"{value:{sign},.1f}" if self.denominator else f"{value:{sign},.0f}"
