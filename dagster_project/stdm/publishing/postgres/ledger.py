"""What the schema holds, recorded in the schema itself and so in the same transaction."""

import msgspec

from stdm import duck
from stdm.errors import StdmError
from stdm.pg import Postgres

TABLE = "_stdm_published"
MARK = "made_by_stdm"
"""A constraint on each of our tables. It tells ours from a user's that took the same name."""


class Held(msgspec.Struct):
    """One table as it was last published."""

    types: dict[str, str] = {}
    comments: dict[str, str | None] = {}
    """By column, and the table's own under the empty name."""
    digests: dict[str, str] = {}


class Ledger(msgspec.Struct):
    origin: str = ""
    """Names the lake, so that two homes cannot take turns at overwriting one schema."""
    token: str | None = None
    tables: dict[str, Held] = {}


def open_schema(pg: Postgres, schema: str, origin: str) -> tuple[Ledger, set[str]]:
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
    if ledger.origin not in ("", origin):
        raise StdmError(
            f"The PostgreSQL schema {schema} holds the tables of another home. Give this one its "
            "own [postgres] schema in stdm.toml, or let it replace them with: "
            f"update {name}.{TABLE} set record = record - 'origin'"
        )
    ledger.origin = origin
    ledger.tables = {table: held for table, held in ledger.tables.items() if table in marked}
    return ledger, {table for table, _ in found} - set(ledger.tables)


def save(pg: Postgres, schema: str, ledger: Ledger) -> None:
    table = f"{duck.identifier(schema)}.{TABLE}"
    pg.execute(f"delete from {table}")
    pg.execute(f"insert into {table} values (%s)", [msgspec.json.encode(ledger).decode()])
