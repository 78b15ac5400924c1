"""Sending the rows that changed, in one transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.common.pg import Postgres, connect
from stdm.lake.store import Lake
from stdm.publishing.postgres import VARIABLE, columns, ledger
from stdm.publishing.postgres.ledger import Held, Ledger
from stdm.publishing.postgres.shaping import Target
from stdm.publishing.tables import Table, tables
from stdm.warehouse import changes, places, reader
from stdm.warehouse.logs import STATE_TABLES
from stdm.warehouse.position import Position

_ALL = "true"
_BLOCK_BYTES = 1 << 20


def sync(lake: Lake, url: str, *, takes_over: bool) -> int:
    """Gives the number of rows sent. The caller holds the home's lock."""
    home, schema = lake.home, lake.home.settings.postgres.schema
    with reader.marts(home) as con, _transaction(url) as pg:
        con.execute(f"set memory_limit = '{home.settings.memory_mb}MB'")
        record, theirs = ledger.open_schema(pg, schema)
        ledger.gap(pg, schema, record, lake).refuse(
            places.in_postgres(home), "[postgres] schema", takes_over=takes_over
        )
        wanted = {table.name: table for table in tables(con)}
        if taken := sorted(theirs & wanted.keys()):
            raise StdmError(
                f"The PostgreSQL schema {schema} already has {', '.join(taken)}, which stdm did "
                "not create. Rename that, or choose another [postgres] schema in stdm.toml."
            )
        for name in record.tables.keys() - wanted.keys():
            Target(pg, schema, name).drop()
            del record.tables[name]
        source = _Source(con, changes.since(con, record.token), home.scratch / "postgres.csv")
        row_count = source.send(wanted.values(), pg, schema, record)
        published = Ledger(Position.of(lake), token=source.changes.token, tables=record.tables)
        ledger.save(pg, schema, published)
    return row_count


def sync_state(lake: Lake, url: str) -> None:
    """The marts, and the record of how far they are, stay as they are."""
    home, schema = lake.home, lake.home.settings.postgres.schema
    with reader.marts(home) as con, _transaction(url) as pg:
        record, theirs = ledger.open_schema(pg, schema)
        # With no position there are no marts, or the next run judges them by their log.
        if not record.position or ledger.gap(pg, schema, record, lake).exists:
            pg.rollback()
            return
        state = [each for each in tables(con) if each.name in set(STATE_TABLES) - theirs]
        source = _Source(con, changes.since(con, record.token), home.scratch / "postgres.csv")
        source.send(state, pg, schema, record)
        ledger.save(pg, schema, record)


@contextmanager
def _transaction(url: str) -> Iterator[Postgres]:
    try:
        with connect(url, VARIABLE) as pg:
            pg.execute("set local lock_timeout = '60s'")
            yield pg
    except psycopg.Error as error:
        # Only the first line: the rest can quote a row.
        cause = error.diag.message_primary or "the connection was lost"
        raise StdmError(f"Could not publish to PostgreSQL: {cause}.") from None


@dataclass(frozen=True)
class _Source:
    con: duck.Connection
    changes: changes.Changes
    spool: Path

    def send(self, sent: Iterable[Table], pg: Postgres, schema: str, record: Ledger) -> int:
        row_count = 0
        for table in sent:
            target = Target(pg, schema, table.name)
            if table.name not in record.tables:
                target.create()
            row_count += self._update(table, target, record.tables.setdefault(table.name, Held()))
        return row_count

    def _update(self, table: Table, target: Target, held: Held) -> int:
        had = set(held.types)
        is_reshaped = bool(target.reshape(table, held))
        target.describe(table, held)
        date_column = self.changes.date_columns.get(table.name)
        condition: str | None
        if date_column:
            condition, held.digests = self._changed_dates(date_column), {}
        else:
            condition = self._changed_content(table, held)
        if is_reshaped or self.changes.dates is None:
            condition = _ALL
        if condition is None:
            return 0
        # Not TRUNCATE, which would lock readers out until the commit.
        target.pg.execute(f"delete from {target.sql} where {condition}")
        row_count = self._copy(table, target, condition)
        # An index is built much faster after its rows than along with them.
        added = held.types.keys() - had
        target.index(sorted(added & {date_column, "session_id", _delivery_column(table)}))
        if date_column and condition == _ALL:
            # Enough for the next run's plan. Autovacuum sees to the other columns.
            target.pg.execute(f"analyze {target.sql} ({duck.identifier(date_column)})")
        return row_count

    def _changed_dates(self, column: str) -> str:
        name = duck.identifier(column)
        dates = ", ".join(f"date '{day}'" for day in self.changes.dates or ())
        return f"{name} is null" + (f" or {name} in ({dates})" if dates else "")

    def _changed_content(self, table: Table, held: Held) -> str | None:
        """A table that is built whole is sent if it differs. A log is compared by delivery."""
        key = _delivery_column(table)
        row = f"row({', '.join(column.sql for column in table.columns)})::varchar"
        query = f"select ({key or 0})::varchar, sum(hash({row}))::varchar from {table.sql}"
        before, held.digests = held.digests, dict(self.con.sql(f"{query} group by 1").fetchall())
        differing = {part for part, _ in before.items() ^ held.digests.items()}
        if not differing:
            return None
        return f"{key} in ({', '.join(map(duck.literal, differing))})" if key else _ALL

    def _copy(self, table: Table, target: Target, condition: str) -> int:
        cells = ", ".join(map(columns.written, table.columns))
        names = ", ".join(column.sql for column in table.columns)
        # A line of only \. would end the data. Quoting slows COPY, so wider tables go without.
        quoting = ", force_quote *" if len(table.columns) == 1 else ""
        row_count = duck.scalar(
            self.con,
            f"copy (select {cells} from {table.sql} where {condition}) "
            f"to {duck.literal(self.spool)} (format csv, header false{quoting})",
        )
        with (
            self.spool.open("rb") as file,
            target.pg.cursor().copy(f"copy {target.sql} ({names}) from stdin (format csv)") as copy,
        ):
            while block := file.read(_BLOCK_BYTES):
                copy.write(block)
        self.spool.unlink()
        return int(row_count)


def _delivery_column(table: Table) -> str | None:
    return "delivery" if table.name in ("log_checks", "log_deliveries") else None
