"""What a dashboard is made of, in no tool's terms. Its SQL suits DuckDB, PostgreSQL and Trino."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path

GRID_WIDTH = 12

_TABLE = re.compile(r"\{(\w+)\}")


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


@dataclass(frozen=True)
class Dataset:
    """A query in `sql/<name>.sql`, which writes each mart as `{fct_turns}`."""

    name: str
    filters: Mapping[Filter, str]
    """The column that each filter applies to. A filter that is not here leaves it alone."""

    @property
    def tables(self) -> list[str]:
        return sorted(set(_TABLE.findall(self._template)))

    def sql(self, schema: str | None = None) -> str:
        prefix = f"{quoted(schema)}." if schema else ""
        return _TABLE.sub(lambda table: prefix + table[1], self._template)

    @property
    def _template(self) -> str:
        text = (Path(__file__).with_name("sql") / f"{self.name}.sql").read_text(encoding="utf-8")
        return re.sub(r"(?m)^ *--.*\n", "", text).strip()


@dataclass(frozen=True)
class Field:
    """As a dimension, `sql` is a column of the dataset; as a measure, an aggregate over them."""

    label: str
    sql: str
    unit: Unit = Unit.TEXT


@dataclass(frozen=True)
class Chart:
    title: str
    """Unique among all boards. Tools know a chart again by it."""
    kind: Kind
    dataset: Dataset
    dimensions: tuple[Field, ...] = ()
    measures: tuple[Field, ...] = ()
    where: str | None = None
    order: Field | None = None
    """Need not be shown. Without it, rows are in the order of their dimensions."""
    is_descending: bool = True
    limit: int | None = None
    width: int = GRID_WIDTH // 2
    description: str = ""
    ceiling: float | None = None
    """The top of the value axis, for rates that would otherwise push it past 100%."""

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.dimensions + self.measures

    def select(self, condition: str = "true", schema: str | None = None) -> str:
        """One plain query, whose columns are named by their labels.

        The condition is on the dataset's columns, and applies before anything is aggregated.
        """
        groups = ", ".join(field.sql for field in self.dimensions)
        direction = "desc" if self.is_descending else "asc"
        order = [f"{self.order.sql} {direction} nulls last"] if self.order else []
        order += [groups] if groups else []
        clauses = {
            "select": ", ".join(f"{field.sql} as {quoted(field.label)}" for field in self.fields),
            "from": f"(\n{self.dataset.sql(schema)}\n) as dataset",
            "where": f"({self.where}) and ({condition})" if self.where else condition,
            "group by": self.measures and groups,
            "order by": ", ".join(order),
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


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
