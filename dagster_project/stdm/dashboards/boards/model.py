"""What a dashboard is made of, in no tool's terms. Its SQL suits DuckDB, PostgreSQL and Trino."""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum, StrEnum, auto

from stdm.common.duck import identifier
from stdm.metrics import METRICS, Fact, Metric, Need

GRID_WIDTH = 12

_TABLE = re.compile(r"\{(\w+)\}")
_PERCENTILE = re.compile(r"percentile_cont\(([\d.]+)\) within group \(order by ([^()]+)\)")


class Filter(StrEnum):
    """The value is the label that a user sees."""

    DATES = "Dates"
    AGENT = "Agent"
    VERSION = "Version"
    CHANNEL = "Channel"
    TRAFFIC = "Traffic"
    """`Live` or `Test`. It should start at the first of them that the org has."""


class Unit(Enum):
    TEXT = auto()
    ID = auto()
    DATE = auto()
    TIME = auto()
    COUNT = auto()
    NUMBER = auto()
    SECONDS = auto()
    USD = auto()
    RATE = auto()
    """A fraction, shown as a percentage."""
    CHANGE = auto()
    """A fraction, shown as a percentage with its sign."""


class Kind(Enum):
    NUMBER = auto()
    """One measure, and no dimension."""
    LINES = auto()
    """The first dimension is a date. The series are the measures, or a second dimension."""
    STACK = auto()
    """The same, as stacked columns."""
    BARS = auto()
    """One dimension, of categories, and one measure."""
    TABLE = auto()
    """With no measure, it lists rows as they are."""


_UNITS = {"share": Unit.RATE, "ms": Unit.SECONDS, "usd": Unit.USD, "number": Unit.NUMBER}


@dataclass(frozen=True)
class Field:
    """As a dimension, `sql` is a column of the dataset; as a measure, an aggregate over them."""

    label: str
    sql: str
    unit: Unit = Unit.TEXT
    metric: Metric | None = None
    """Of a measure: the declared metric that it shows."""
    column: str | None = None
    """Of a dimension: the column of the fact that it stands for."""


def measure(metric: Metric | str, label: str | None = None) -> Field:
    """A metric of `dbt/metrics.yml`, with milliseconds as seconds."""
    metric = METRICS[metric] if isinstance(metric, str) else metric
    sql = f"{metric.sql()} / 1000.0" if metric.unit == "ms" else metric.sql()
    return Field(label or metric.title, sql, _UNITS.get(metric.unit, Unit.COUNT), metric)


def dimension(label: str, name: str, unit: Unit = Unit.TEXT, *, of: str | None = None) -> Field:
    """`of` is the fact's column, where the dataset derives this one from it."""
    return Field(label, name, unit, column=of or name)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    template: str
    """A query that writes each mart as `{fct_turns}`."""
    filters: Mapping[Filter, str]
    """The column that each filter applies to. A filter that is not here leaves it alone."""
    fact: Fact | None = None
    """With one, a `stdm.metrics.Filter` applies to its rows."""
    compares: "Dataset | None" = None
    """It has that one's rows in two periods, with the columns `is_current` and `scale`, by which
    an earlier total is multiplied. A tool that has two periods of its own reads that one instead.
    """

    @property
    def tables(self) -> list[str]:
        return sorted(set(_TABLE.findall(self.template)))

    def sql(self, schema: str | None = None) -> str:
        prefix = f"{identifier(schema)}." if schema else ""
        return _TABLE.sub(lambda table: prefix + table[1], self.template).strip()


@dataclass(frozen=True)
class Chart:
    title: str
    """Unique among all boards. Tools know a chart again by it."""
    kind: Kind
    dataset: Dataset
    dimensions: tuple[Field, ...] = ()
    measures: tuple[Field, ...] = ()
    description: str = ""
    _: KW_ONLY
    where: str | None = None
    order: Field | None = None
    """Need not be shown. Without it, rows are in the order of their dimensions."""
    is_descending: bool = True
    limit: int | None = None
    width: int = GRID_WIDTH // 2
    ceiling: float | None = None
    """The top of the value axis, for rates that would otherwise push it past 100%."""
    if_empty: str = "Nothing in this period."
    """True only if none of the data that it needs is lacking."""
    is_summary: bool = False
    """Also on the page for management, so it must show no session's id."""
    is_bi_only: bool = False
    """The report shows the same in another form, which the BI tools cannot draw."""

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.dimensions + self.measures

    @property
    def needs(self) -> list[Need]:
        sources = [self.dataset.fact, *(field.metric for field in self.measures)]
        return list(dict.fromkeys(each.needs for each in sources if each and each.needs))

    @property
    def explanation(self) -> str | None:
        """For a tool that cannot choose its words by the data."""
        reasons = " or ".join(f'"{need.reason}"' for need in self.needs)
        caveat = reasons and f"Where a value is missing, About this data may say {reasons}."
        return f"{self.description} {caveat}".strip() or None

    @property
    def scope(self) -> str:
        """Its period and the filters that it ignores, for a BI tool to show on its face."""
        ignored = ", ".join(each for each in Filter if each not in self.dataset.filters)
        if self.dataset.compares and "7 days" not in self.title:
            return f"latest 7 days and the 7 before; ignores {ignored}"
        if not self.dataset.filters:
            return "now; ignores filters"
        if Filter.DATES not in self.dataset.filters:
            return f"ignores {ignored}"
        return "in the chosen dates" if self.kind is Kind.NUMBER else ""

    @property
    def ordering(self) -> str:
        direction = "desc" if self.is_descending else "asc"
        first = [f"{self.order.sql} {direction} nulls last"] if self.order else []
        return ", ".join(first + [field.sql for field in self.dimensions])

    def with_percentiles(self, written: Callable[[str, str], str]) -> "Chart":
        """With an engine's own SQL for each percentile, given its value and its fraction."""

        def translated(field: Field) -> Field:
            return replace(field, sql=_PERCENTILE.sub(lambda m: written(m[2], m[1]), field.sql))

        measures = tuple(map(translated, self.measures))
        return replace(self, measures=measures, order=self.order and translated(self.order))

    def select(self, condition: str = "true", schema: str | None = None) -> str:
        """One plain query, whose columns are named by their labels.

        The condition is on the dataset's columns, and applies before anything is aggregated.
        """
        clauses = {
            "select": ", ".join(f"{each.sql} as {identifier(each.label)}" for each in self.fields),
            "from": f"(\n{self.dataset.sql(schema)}\n) as dataset",
            "where": f"({self.where}) and ({condition})" if self.where else condition,
            "group by": self.measures and ", ".join(field.sql for field in self.dimensions),
            "order by": self.ordering,
            "limit": self.limit,
        }
        return "\n".join(f"{keyword} {body}" for keyword, body in clauses.items() if body)


@dataclass(frozen=True)
class Board:
    slug: str
    title: str
    description: str
    rows: tuple[tuple[Chart, ...], ...]
    """From top to bottom. The widths in a row add up to GRID_WIDTH."""

    @property
    def charts(self) -> list[Chart]:
        return [chart for row in self.rows for chart in row]

    @property
    def filters(self) -> list[Filter]:
        return [each for each in Filter if any(each in c.dataset.filters for c in self.charts)]
