"""Groups a delivery's files for checking, and picks the admitted days to compare them with."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from stdm.catalog import TABLES, Column, Kind, Layer, Table
from stdm.catalog.tracing import PROVENANCE
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake.manifest import ASIDE, UNDATED, Delivery, Part, Source
from stdm.lake.store import Lake
from stdm.lake.superseding import is_trace
from stdm.quality.contract import WHERE_TO_MAP
from stdm.quality.rules import Measure, Rule
from stdm.sources.traces.rows import MARKED_COLUMN

SAMPLE_ROWS = 100_000
_SAMPLE_DAYS = 7


@dataclass(frozen=True)
class SourceGroup:
    """The sources of a delivery that have the same table, layer and headers."""

    con: duck.Connection
    lake: Lake
    delivery: Delivery
    table: Table
    sources: list[Source]
    parts: list[Part]
    """The readable rows that admission would take."""

    @property
    def is_pulled(self) -> bool:
        return self.sources[0].day is not None

    @cached_property
    def name(self) -> str:
        return name_of(self.sources)

    @property
    def where_to_check(self) -> str:
        """`stdm doctor` reads mappings from the org, so it is of no use to a home without one."""
        return "with `stdm doctor`" if self.lake.home.settings.org.is_set_up else WHERE_TO_MAP

    @property
    def check_mapping(self) -> str:
        return f"Check its mapping {self.where_to_check}."

    def columns(self, *kinds: Kind) -> list[Column]:
        """The columns that its files have, without the provenance columns."""
        return [
            column
            for column in self.table.of_kind(*(kinds or Kind))
            if self.has(column.name) and column not in PROVENANCE
        ]

    def has(self, name: str) -> bool:
        return name in self.sources[0].headers

    def header(self, name: str) -> str:
        """A column as the user knows it."""
        source, column = self.sources[0], self.table[name]
        return source.headers.get(name) or column.name_in(source.layer) or column.dmo

    def scan(self, parts: Iterable[Part]) -> str:
        """A relation of the rows, without those from trace files, which fill other columns."""
        rows = self.lake.scan(self.table, parts)
        is_marked = self.table.name in MARKED_COLUMN
        return f"(from {rows} where ({is_trace(self.table)}) is not true)" if is_marked else rows

    def near(self, parts: list[Part], shifts: range) -> list[Part]:
        """The admitted and arriving files of any table whose day is `shifts` days from `parts`."""
        own_days = {date.fromisoformat(part.day) for part in parts}
        days = {str(day + timedelta(days=shift)) for day in own_days for shift in shifts}
        return [p for p in (*self.lake.manifest.parts, *self.delivery.parts) if p.day in days]

    @cached_property
    def history(self) -> list[Part]:
        """A few admitted days: the last up to this group's own, or else the first after it."""
        held = dated(self.lake.parts(self.table))
        last = max((part.day for part in dated(self.parts)), default=UNDATED)
        earlier = [part for part in held if part.day <= last]
        return sample(earlier) or sample(held, newest=False) or self.lake.parts(self.table)[-1:]

    def measure(
        self,
        rule: Rule,
        column: str,
        odd_rows: int,
        rows: int,
        finding: str,
        *,
        where: str = "",
        may_block: bool = True,
    ) -> Measure:
        """`finding` is the rest of the message after the column's name: the cause and the fix."""
        header = self.header(column)
        message = f"{where or self.name}: {self.table.label}.{header} {finding}"
        return Measure(rule, self.table.name, header, odd_rows, rows, message, may_block=may_block)


def source_groups(con: duck.Connection, lake: Lake, delivery: Delivery) -> list[SourceGroup]:
    """A DLO export is left out for the days on which it is only evidence."""
    covered = {(p.table, p.day) for s in landed(delivery) if not is_dlo(s) for p in s.parts}
    alike: dict[object, list[tuple[Source, list[Part]]]] = {}
    for source in landed(delivery):
        taken = [p for p in source.parts if not is_dlo(source) or (p.table, p.day) not in covered]
        if taken or not source.parts:
            shape = (source.table, source.layer, source.day is None, *source.headers.items())
            alike.setdefault(shape, []).append((source, taken))
    return [
        SourceGroup(
            con,
            lake,
            delivery,
            TABLES[members[0][0].table or ""],
            [source for source, _ in members],
            [part for _, parts in members for part in parts if part.day != ASIDE],
        )
        for members in alike.values()
    ]


def landed(delivery: Delivery) -> list[Source]:
    return [source for source in delivery.sources if source.headers and not source.refusal]


def is_dlo(source: Source) -> bool:
    return source.layer is Layer.DLO


def name_of(sources: list[Source]) -> str:
    first, others = sources[0], len(sources) - 1
    if others and first.day is not None and first.table:
        return TABLES[first.table].name_in(first.layer) or first.name
    return f"{first.name} and {count(others, 'more file')}" if others else first.name


def dated(parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if part.day not in (UNDATED, ASIDE)]


def sample(parts: list[Part], *, newest: bool = True) -> list[Part]:
    """Whole days from one end: a week at most, and fewer when that would be many rows."""
    rows: Counter[str] = Counter()
    for part in parts:
        rows[part.day] += part.rows
    days: list[str] = []
    for day in sorted(rows, reverse=newest)[:_SAMPLE_DAYS]:
        if days and sum(rows[each] for each in (*days, day)) > SAMPLE_ROWS:
            break
        days.append(day)
    return [part for part in parts if part.day in days]


def first_lagging_day(lake: Lake, delivery: Delivery) -> str:
    """From this day on, a missing row may only be late."""
    look_back = timedelta(hours=lake.home.settings.org.look_back_hours)
    return (delivery.landed_at - look_back).date().isoformat()
