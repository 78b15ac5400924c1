"""What the schema holds, recorded in the schema itself and so in the same transaction."""

from collections.abc import Sequence
from typing import Any

import msgspec

from stdm.common import duck
from stdm.common.pg import Postgres
from stdm.lake.store import Lake
from stdm.warehouse.position import Gap, Position

TABLE = "_stdm_published"
MARK = "made_by_stdm"
"""A constraint on each of our tables. It tells ours from a user's that took the same name."""


class Held(msgspec.Struct):
    """One table as it was last published."""

    types: dict[str, str] = {}
    comments: dict[str, str | None] = {}
    """By column, and the table's own under the empty name."""
    digests: dict[str, str] = {}


class Ledger(msgspec.Struct, omit_defaults=True):
    position: Position | None = None
    origin: str = ""
    """The lake's first batch, which is all of its position that stdm 0.1 recorded."""
    token: str | None = None
    tables: dict[str, Held] = {}


def open_schema(pg: Postgres, schema: str) -> tuple[Ledger, set[str]]:
    """Lock the schema against other runs. Gives its ledger, and the names that are not ours."""
    pg.execute("select pg_advisory_xact_lock(hashtext(%s))", [f"stdm {schema}"])
    name = duck.identifier(schema)
    # "if not exists" would need the right to create schemas even where there is one.
    if not pg.execute("select from pg_namespace where nspname = %s", [schema]).rowcount:
        pg.execute(f"create schema {name}")
    found = pg.execute(
        "select relname, exists (select from pg_constraint where conrelid = c.oid and conname = %s)"
        " from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = %s",
        [MARK, schema],
    ).fetchall()
    marked = {table for table, is_marked in found if is_marked}
    if TABLE not in marked:
        pg.execute(f"create table {name}.{TABLE} (record jsonb, constraint {MARK} check (true))")
    row = pg.execute(f"select record from {name}.{TABLE}").fetchone()
    ledger = msgspec.convert(row[0], Ledger) if row else Ledger()
    ledger.tables = {table: held for table, held in ledger.tables.items() if table in marked}
    return ledger, {table for table, _ in found} - set(ledger.tables)


def gap(pg: Postgres, schema: str, ledger: Ledger, lake: Lake) -> Gap:
    if ledger.position:
        return Gap.between(Position.of(lake), ledger.position)
    if ledger.origin not in ("", *lake.manifest.batches[:1]):
        return Gap(is_another_home=True)

    def read(table: str, columns: Sequence[str]) -> list[tuple[Any, ...]] | None:
        query = f"select {', '.join(columns)} from {duck.identifier(schema)}.{table}"
        return pg.execute(query).fetchall() if table in ledger.tables else None

    return Gap.from_tables(lake, read)


def save(pg: Postgres, schema: str, ledger: Ledger) -> None:
    table = f"{duck.identifier(schema)}.{TABLE}"
    pg.execute(f"delete from {table}")
    pg.execute(f"insert into {table} values (%s)", [msgspec.json.encode(ledger).decode()])
