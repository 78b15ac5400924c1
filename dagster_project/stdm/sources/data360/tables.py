"""Which of the catalog's tables an org has, under which names, and the SQL that reads them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from stdm.catalog import TABLES, Kind, Layer, Table
from stdm.catalog.recognise import recognise, table_named
from stdm.common import duck
from stdm.common.errors import DataRefusedError
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import ForbiddenError, ForbiddenTableError, MissingTableError


@dataclass(frozen=True)
class OrgTable:
    table: Table
    name: str
    layer: Layer
    columns: dict[str, str]
    """The org's name for each catalog column that it has."""
    headers: Sequence[str] = ()
    """All of its columns, those that the catalog does not know too."""

    def quoted(self, column: str) -> str:
        return duck.identifier(self.columns[column])

    def between(self, start: datetime, end: datetime) -> str:
        """A half-open window on the table's own time."""
        time = self.quoted(self.table.time)
        return f"{time} >= {_instant(start)} AND {time} < {_instant(end)}"

    def undated(self) -> str:
        """A time in 1970 stands for no time."""
        time = self.quoted(self.table.time)
        return f"({time} IS NULL OR {time} < {_instant(datetime(1971, 1, 1, tzinfo=UTC))})"


@dataclass(frozen=True)
class DayCount:
    rows: int
    filled: dict[str, int]

    @property
    def stamp(self) -> str:
        return ":".join(map(str, [self.rows, *self.filled.values()]))

    def covers(self, other: "DayCount") -> bool:
        has_values = all(self.filled[name] >= count for name, count in other.filled.items())
        return self.rows >= other.rows and has_values


@dataclass
class Dmos:
    """The catalog's tables in an org, by their names in the catalog."""

    found: dict[str, OrgTable] = field(default_factory=dict)
    forbidden: dict[str, str] = field(default_factory=dict)
    """The org's name for each optional table on which a query was refused."""

    @contextmanager
    def skip_if_forbidden(self, table: Table) -> Iterator[None]:
        """A refusal ends only the block and is noted, unless the table is a core one."""
        try:
            yield
        except ForbiddenTableError as error:
            if table.is_core:
                raise
            self.forbidden[table.name] = error.name


@contextmanager
def querying(name: str) -> Iterator[None]:
    """Names the table in a refusal, which the org's own message may not do."""
    try:
        yield
    except ForbiddenError as error:
        raise ForbiddenTableError(name, error) from error


def find_dmos(client: Client) -> Dmos:
    listed, dmos = client.entities("DataModelObject"), Dmos()
    for table in TABLES.values():
        with dmos.skip_if_forbidden(table):
            if dmo := find(client, table, listed):
                dmos.found[table.name] = dmo
    return dmos


def discover(client: Client) -> Dmos:
    """The DMOs to pull. A missing core table is an error."""
    dmos = find_dmos(client)
    if missing := [t.dmo for t in TABLES.values() if t.is_core and t.name not in dmos.found]:
        raise DataRefusedError(
            f"Refused the pull: the org has no {', '.join(missing)} in this data space, so its "
            "rows would read as none. `stdm doctor` finds the cause."
        )
    return dmos


def find(
    client: Client, table: Table, listed: Sequence[str] | None, *, is_dlo: bool = False
) -> OrgTable | None:
    """Being listed does not prove that a table can be queried, so each candidate is tried."""
    refusals = []
    for name in _candidates(table, listed, is_dlo):
        try:
            headers = client.query(f"SELECT * FROM {duck.identifier(name)} LIMIT 0").columns
        except MissingTableError:
            continue
        except ForbiddenError as error:
            refusals.append(ForbiddenTableError(name, error))
            continue
        match = recognise(headers, name)
        if match and match.table is table:
            columns = {column: headers[position] for column, position in match.positions.items()}
            return OrgTable(table, name, Layer.DLO if is_dlo else match.layer, columns, headers)
    if refusals:
        raise refusals[0]
    return None


def daily_counts(
    client: Client, source: OrgTable, start: datetime, end: datetime, columns: Sequence[str] = ()
) -> dict[date | None, DayCount]:
    """Rows for each UTC day, and for no day, with how many have a value in each of `columns`."""
    time = source.quoted(source.table.time)
    # Epoch arithmetic, because date_trunc follows the time zone of the org's session.
    day = f"CASE WHEN NOT {source.undated()} THEN FLOOR(EXTRACT(EPOCH FROM {time}) / 86400) END"
    present = [column for column in columns if column in source.columns]
    counts = ", ".join(["COUNT(*)", *(f"COUNT({_value(source, name)})" for name in present)])
    with querying(source.name):
        rows = client.query(
            f"SELECT {day}, {counts} FROM {duck.identifier(source.name)} "
            f"WHERE ({source.between(start, end)}) OR {source.undated()} GROUP BY 1"
        ).rows
    return {
        _date(number): DayCount(_whole(total), dict(zip(present, map(_whole, filled), strict=True)))
        for number, total, *filled in rows
    }


def _candidates(table: Table, listed: Sequence[str] | None, is_dlo: bool) -> Iterator[str]:
    """The org's own spellings first. The standard DMO is where Salesforce adds new columns."""
    suffix = "__dll" if is_dlo else "__dlm"
    is_salesforces = re.compile(f"(AiAgent|GenAi).*{suffix}$", re.IGNORECASE).search
    own = [name for name in listed or () if is_salesforces(name) and table_named(name) is table]
    usual = [table.dlo] if is_dlo else filter(None, [table.standard, table.dmo])
    names = [*sorted(own, key=lambda name: "_std__" not in name), *usual]
    if listed is None and not is_dlo:
        names += [table.dmo.replace("__Ai", "__AI"), table.std_dmo]
    return iter(dict.fromkeys(names))


def _value(source: OrgTable, column: str) -> str:
    if source.table[column].kind in (Kind.TIME, Kind.NUMBER):
        return source.quoted(column)
    return f"NULLIF(NULLIF(CAST({source.quoted(column)} AS TEXT), 'NOT_SET'), '')"


def _instant(time: datetime) -> str:
    return f"TIMESTAMPTZ '{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%f}Z'"


def _whole(number: object) -> int:
    """Numbers can arrive as strings such as 658.000."""
    return int(float(str(number)))


def _date(day_number: object) -> date | None:
    if day_number is None:
        return None
    return datetime.fromtimestamp(_whole(day_number) * 86400, UTC).date()
