"""Tables, columns, comments and indexes. A table is altered in place, so its grants stay."""

from collections.abc import Iterable
from dataclasses import dataclass

from psycopg import errors
from psycopg.sql import quote

from stdm.common.duck import identifier
from stdm.common.errors import StdmError
from stdm.common.pg import Postgres
from stdm.publishing.postgres.columns import declared
from stdm.publishing.postgres.ledger import MARK, Held
from stdm.publishing.tables import Table

_LONGEST_NAME_BYTES = 63


@dataclass(frozen=True)
class Target:
    """One table in PostgreSQL."""

    pg: Postgres
    schema: str
    name: str

    @property
    def sql(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.name)}"

    def create(self) -> None:
        self.pg.execute(f"create table {self.sql} (constraint {MARK} check (true))")

    def drop(self) -> None:
        self._change(f"drop table {self.sql}", "has left the warehouse")

    def reshape(self, table: Table, held: Held) -> set[str]:
        """Give the table these columns. Gives the names of those that it has to fill."""
        _require_short_names(table)
        types = {column.name: declared(column) for column in table.columns}
        alter = f"alter table {self.sql}"
        for name in held.types.keys() - types.keys():
            self._change(f"{alter} drop {identifier(name)}", f"no longer has the column {name}")
            held.comments.pop(name, None)
        unfilled = {name: kind for name, kind in types.items() if held.types.get(name) != kind}
        for name in unfilled.keys() & held.types.keys():
            self._change(
                f"{alter} alter {identifier(name)} type {types[name]} using null",
                f"now has {name} as {types[name]}",
            )
        added = [f"add {identifier(n)} {kind}" for n, kind in types.items() if n not in held.types]
        if added:
            self.pg.execute(f"{alter} {', '.join(added)}")
        held.types = types
        return set(unfilled)

    def describe(self, table: Table, held: Held) -> None:
        comments = {"": table.comment} | {column.name: column.comment for column in table.columns}
        statements = [
            f"comment on {f'column {self.sql}.{identifier(name)}' if name else f'table {self.sql}'}"
            f" is {quote(comment, self.pg)}"
            for name, comment in comments.items()
            if comment != held.comments.get(name)
        ]
        if statements:
            self.pg.execute(";".join(statements))
        held.comments = comments

    def index(self, columns: Iterable[str]) -> None:
        for name in columns:
            self.pg.execute(f"create index on {self.sql} ({identifier(name)})")

    def _change(self, statement: str, reason: str) -> None:
        try:
            self.pg.execute(statement)
        except (errors.DependentObjectsStillExist, errors.FeatureNotSupported) as error:
            blockers = "; ".join((error.diag.message_detail or str(error)).splitlines())
            raise StdmError(
                f"Could not publish to PostgreSQL: {self.name} {reason}, but {blockers}. "
                "stdm drops nothing of yours: drop that, run again, then create it anew."
            ) from None


def _require_short_names(table: Table) -> None:
    """PostgreSQL would cut a longer name short, and the next run would not find it."""
    for name in (table.name, *(column.name for column in table.columns)):
        if len(name.encode()) > _LONGEST_NAME_BYTES:
            raise StdmError(
                f"Could not publish {table.name} to PostgreSQL: the name {name} is longer than "
                f"{_LONGEST_NAME_BYTES} bytes. Shorten it."
            )
