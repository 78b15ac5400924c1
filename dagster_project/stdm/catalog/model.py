"""What a source table and its columns are."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


class Kind(StrEnum):
    """How a column is parsed, and whether it may leave the lake."""

    ID = "id"  # May arrive inside literal double quotes.
    LABEL = "label"
    TEXT = "text"  # May hold personal details: stays in the lake.
    TIME = "time"
    NUMBER = "number"

    @property
    def sql_type(self) -> str:
        return {Kind.TIME: "TIMESTAMP", Kind.NUMBER: "DOUBLE"}.get(self, "VARCHAR")


class Layer(StrEnum):
    """The Data 360 object that rows were read from."""

    DLO = "DLO"
    DMO = "DMO"
    STANDARD = "standard DMO"


@dataclass(frozen=True)
class Column:
    """One field, under our name and each of Salesforce's."""

    name: str
    kind: Kind
    dlo: str
    dmo: str
    standard: str | None = None
    is_required: bool = False
    is_marker: bool = False
    """No other Salesforce table has it, so it tells which table a file holds."""
    alias: str | None = None
    """Its name in the `std__` DMO, where that differs by more than the prefix."""

    def name_in(self, layer: Layer) -> str | None:
        return {Layer.DLO: self.dlo, Layer.DMO: self.dmo, Layer.STANDARD: self.standard}[layer]


@dataclass(frozen=True)
class Link:
    """A column that holds the key of a row in another table."""

    column: str
    table: str
    target: str | None = None
    """The column there that it matches, when that is not the key."""


@dataclass(frozen=True, eq=False)
class Table:
    """One source table. Its first column is its key."""

    name: str
    description: str
    dlo: str
    dmo: str
    time: str
    """The event time, which picks a row's day in the lake and its window in a pull."""
    identity: tuple[str, ...]
    """The columns that stand in for a missing key. None of them is filled in later."""
    columns: tuple[Column, ...]
    parents: tuple[Link, ...] = ()
    """Ways to the row's session, tried in order when it has no `session_id` of its own."""
    standard: str | None = None
    owns: tuple[Link, ...] = ()
    """Rows of the same session that this row names. They are forgotten with it."""
    lookups: tuple[Link, ...] = ()
    """Links to lookup tables, which give a row its meaning but not its session."""
    is_lookup: bool = False
    """Its few rows belong to no session, and are always read whole."""
    is_core: bool = False
    """A broken core table holds its whole delivery; any other is held alone."""

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def links(self) -> tuple[Link, ...]:
        """Every way to the row's session, the direct one first."""
        has_own = "session_id" in self and self.key != "session_id"
        return (*([Link("session_id", "sessions")] if has_own else []), *self.parents)

    @property
    def label(self) -> str:
        """The name that Salesforce's screens and our messages use."""
        return self.dmo.removeprefix("ssot__").removesuffix("__dlm").removesuffix("_std")

    @property
    def std_dmo(self) -> str:
        """Its name in an org whose objects are in the `std__` namespace."""
        stem = self.standard.removesuffix("_std__dlm") if self.standard else self.label
        return f"std__{stem}Dmo__dlm"

    def of_kind(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns if column.kind in kinds]

    def name_in(self, layer: Layer) -> str | None:
        return {Layer.DLO: self.dlo, Layer.DMO: self.dmo, Layer.STANDARD: self.standard}[layer]
