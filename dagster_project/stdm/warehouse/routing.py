"""Views that give each lake row its unit: the session that it belongs to.

A row whose parent has not arrived belongs to that parent's id until it does, and a row with no
parent at all is its own unit. So every row has exactly one unit, and units are recomputed whole.
"""

from stdm import duck
from stdm.catalog import TABLES, Kind, Table
from stdm.lake import merging, schema
from stdm.lake.manifest import Part
from stdm.lake.store import Lake
from stdm.warehouse.sources import DATABASE, text_free_columns

SCHEMA = f"{DATABASE}.routing"
SIGHTINGS = f"{SCHEMA}.sightings"
"""Each table, unit and day of the routed rows."""

_PARENTS = {link.table for table in TABLES.values() for link in table.parents}


def begin(con: duck.Connection) -> None:
    con.execute(f"""
        create schema if not exists {SCHEMA};
        create or replace table {SIGHTINGS} (
            source_table varchar,
            unit_id varchar,
            day date,
            is_new boolean,
            is_waiting boolean,
            lacks_parent boolean,
            lacks_time_and_parent boolean
        )
    """)


def route(con: duck.Connection, lake: Lake, table: Table, old: list[Part], new: list[Part]) -> None:
    """Define `<table>_rows` over these files, and add their sightings. Route parents first."""
    name, key, columns = f"{SCHEMA}.{table.name}", schema.key(table), [*text_free_columns(table)]
    versions, repeated, repeats, merged = (
        f"{name}_{step}" for step in ("versions", "repeated", "repeats", "merged")
    )
    stored = ", ".join(map(duck.identifier, [*columns, "_key", "_source", "_row"]))
    stored += f", {schema.event_date(table)} as day"
    one_per_key = f"{merging.singles(table, versions, repeated)} union all by name from {merged}"
    con.execute(f"""
        create or replace view {versions} as
        select {stored}, false as is_new from {lake.scan(table, old)}
        union all
        select {stored}, true as is_new from {lake.scan(table, new)};

        create or replace table {repeated} as {merging.repeated_keys(table, versions)};

        create or replace table {repeats} as
        select * replace (bool_or(is_new) over (partition by {key}) as is_new)
        from ({merging.repeats(table, versions, repeated)});

        create or replace table {merged} as {merging.merged(table, repeats, columns)};

        create or replace view {name}_rows as {_routed(table, one_per_key)};
    """)
    if table.name in _PARENTS:
        con.execute(
            f"create or replace table {name}_routes as "
            f"select {table.key} as key, session_id, unit_id from {name}_rows"
        )
    # A repeated key counts for the unit of each version, and on the day of each version.
    sighted = f"""
        from {versions}
        union all by name from {repeats}
        union all by name
        select * exclude (key) from (select *, {key} as key from {merged})
        inner join (select {key} as key, day, is_new from {repeats}) using (key)"""
    con.execute(f"""
        insert into {SIGHTINGS}
        select
            '{table.name}', unit_id, day, bool_or(is_new), bool_or(session_id is null),
            bool_or(is_new and session_id is null and unit_id <> {table.key}),
            bool_or(is_new and session_id is null and unit_id = {table.key} and day is null)
        from ({_routed(table, sighted)})
        group by unit_id, day
    """)


def ancestors(table: Table) -> set[str]:
    return {name for link in table.parents for name in (link.table, *ancestors(TABLES[link.table]))}


def _routed(table: Table, rows: str) -> str:
    """The rows with clean values, `session_id` and `unit_id`."""
    cells = {c.name: schema.clean(c) for c in table.columns if c.kind is not Kind.TEXT}
    cells[table.key] = schema.key(table)
    cleaned = ", ".join(f'{cell} as "{name}"' for name, cell in cells.items())
    no_session = "" if "session_id" in table else ", null::varchar as session_id"
    parents = {f"parent_{n}": link for n, link in enumerate(table.parents)}
    joins = " ".join(
        f"left join {SCHEMA}.{link.table}_routes as {alias} on own.{link.column} = {alias}.key"
        for alias, link in parents.items()
    )
    sessions = [f"{alias}.session_id" for alias in ("own", *parents)]
    units = [
        *sessions,
        *(f"{alias}.unit_id" for alias in parents),
        *(f"own.{link.column}" for link in parents.values()),
        f"own.{table.key}",
    ]
    return f"""
        select
            own.* replace (coalesce({", ".join(sessions)}) as session_id),
            coalesce({", ".join(units)}) as unit_id
        from (select * replace ({cleaned}){no_session} from ({rows})) as own {joins}"""
