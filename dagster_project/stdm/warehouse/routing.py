"""Views that give each lake row its unit: the session that it belongs to.

A row whose parent has not arrived belongs to that parent's id until it does, and a row with no
parent at all is its own unit. So every row has exactly one unit, and units are recomputed whole.
"""

from stdm.catalog import TABLES, Kind, Link, Table
from stdm.common import duck
from stdm.lake import extraction, merging, schema
from stdm.lake.manifest import Part
from stdm.lake.store import Lake

DATABASE = "work"
RUN_TABLES = {
    "units": "Each session to recompute, and each missing parent that rows wait or waited for.",
    "dates": "Each date in the reporting time zone on which those have or had a row.",
    "covered_days": "Each UTC day on which the org has messages, and each on which it has steps.",
    "clock": "The time that stands for now.",
}
SOURCES = {"lake": [*TABLES], "run": [*RUN_TABLES]}
"""dbt's sources, by their schema in DATABASE."""

SCHEMA = f"{DATABASE}.routing"
UNIT_INDEX = f"{SCHEMA}.unit_index"
"""Each unit and day of the routed rows. `awaits` lists the ids that could give it a session."""
_ROUTED = {
    "session_id": "text",
    "unit_id": "text",
    "day": "date",
    "is_new": "bool",
    "has_parent": "bool",
}


def text_free_columns(table: Table) -> dict[str, str]:
    """Each column that may leave the lake, with its description."""
    stored = {c.name: f"{c.dmo}." for c in table.columns if c.kind is not Kind.TEXT}
    return stored | {derived.name: derived.description for derived in extraction.derived(table)}


def begin(con: duck.Connection) -> None:
    con.execute(f"""
        drop schema if exists {SCHEMA} cascade;
        create schema {SCHEMA};
        create table {UNIT_INDEX} (
            unit_id varchar,
            day date,
            is_new boolean,
            awaits struct(tbl varchar, target varchar, id varchar, is_missing boolean)[]
        )
    """)


def route(con: duck.Connection, lake: Lake, table: Table, old: list[Part], new: list[Part]) -> None:
    """Define `<table>_rows` over these files, and index the new and the repeated rows.

    Route parents first.
    """
    name, key, columns = f"{SCHEMA}.{table.name}", schema.key(table), [*text_free_columns(table)]
    if not old and not new:
        types = schema.types(table) | _ROUTED
        nulls = ", ".join(f'null::{sql_type} as "{column}"' for column, sql_type in types.items())
        con.execute(f"create view {name}_rows as select {nulls} where false")
        return
    for link in table.parents:
        con.execute(f"create table if not exists {_routes(link)} as {_routes_query(link)}")

    versions, repeated, repeats, merged = (
        f"{name}_{step}" for step in ("versions", "repeated", "repeats", "merged")
    )
    stored = ", ".join(map(duck.identifier, [*columns, "_key", "_source", "_row"]))
    stored += f", {schema.event_date(table)} as day"
    con.execute(f"""
        create view {versions} as
        select {stored}, false as is_new from {lake.scan(table, old)}
        union all
        select {stored}, true as is_new from {lake.scan(table, new)};

        create table {repeated} as {merging.repeated_keys(table, versions)};
    """)
    one_per_key, indexed = f"from {versions}", f"from {versions} where is_new"
    if duck.scalar(con, f"select count(*) from {repeated}"):
        con.execute(f"""
            create table {repeats} as
            select * replace (bool_or(is_new) over (partition by {key}) as is_new)
            from ({merging.repeats(table, versions, repeated)});

            create table {merged} as {merging.merged(table, repeats, columns)};
        """)
        singles = merging.singles(table, versions, repeated)
        one_per_key = f"{singles} union all by name from {merged}"
        # A repeated key counts for the unit of each version, and on the day of each version.
        indexed = f"""
            {singles} where is_new
            union all by name from {repeats}
            union all by name
            select * exclude (key) from (select *, {key} as key from {merged})
            inner join (select {key} as key, day, is_new from {repeats}) using (key)"""
    con.execute(f"create view {name}_rows as {_routed(table, one_per_key)}")
    _index(con, table, _routed(table, indexed))


def gather(con: duck.Connection, table: Table, units: str) -> str:
    """A query of these units' rows, once every table is routed. Indexes the old ones."""
    name = f"{SCHEMA}.{table.name}"
    # New rows are all touched. Touched old ones are picked out once, not by each model.
    touched = "true" if table.is_lookup else f"unit_id in (from {units})"
    con.execute(
        f"create table {name}_old as from {name}_rows where is_new is not true and {touched}"
    )
    _index(con, table, f"from {name}_old where not is_new")
    return f"from {name}_rows where is_new union all from {name}_old"


def _index(con: duck.Connection, table: Table, rows: str) -> None:
    if not table.is_lookup:
        con.execute(f"""
            insert into {UNIT_INDEX}
            select
                unit_id, day, bool_or(is_new),
                flatten(list({_awaits(table)}) filter (session_id is null))
            from ({rows})
            group by unit_id, day
        """)


def target(link: Link) -> str:
    return link.target or TABLES[link.table].key


def _routes(link: Link) -> str:
    return f"{SCHEMA}.{link.table}_by_{target(link)}"


def _routes_query(link: Link) -> str:
    rows = f"{SCHEMA}.{link.table}_rows"
    if link.target is None:
        return f"select {target(link)} as id, session_id, unit_id from {rows}"
    # Several rows can share the value, and a join must not fan out.
    return f"""
        select {link.target} as id, min(session_id) as session_id, min(unit_id) as unit_id
        from {rows} where {link.target} is not null group by all"""


def _routed(table: Table, rows: str) -> str:
    """The rows with clean values, `session_id`, `unit_id` and `has_parent`."""
    cells = {c.name: schema.clean(c) for c in table.columns if c.kind is not Kind.TEXT}
    cells[table.key] = schema.key(table)
    cleaned = ", ".join(f'{cell} as "{name}"' for name, cell in cells.items())
    no_session = "" if "session_id" in table else ", null::varchar as session_id"
    parents = {f"parent_{n}": link for n, link in enumerate(table.parents)}
    joins = " ".join(
        f"left join {_routes(link)} as {alias} on own.{link.column} = {alias}.id"
        for alias, link in parents.items()
    )
    sessions = [f"{alias}.session_id" for alias in ("own", *parents)]
    inherited = [f"{alias}.unit_id" for alias in parents]
    awaited = [f"own.{link.column}" for link in parents.values()]
    return f"""
        select
            own.* replace (coalesce({", ".join(sessions)}) as session_id),
            coalesce({", ".join([*sessions, *inherited, *awaited])}, own.{table.key}) as unit_id,
            coalesce({", ".join([*inherited, "null"])}) is not null as has_parent
        from (select * replace ({cleaned}){no_session} from ({rows})) as own {joins}"""


def _awaits(table: Table) -> str:
    """For a row with no session: its parents, and another version of itself."""
    parents = [(link.table, target(link), link.column, "not has_parent") for link in table.parents]
    # A version with no time and no parent could belong with one of any day.
    itself = (table.name, table.key, table.key, f"day is null and unit_id = {table.key}")
    structs = (
        f"{{tbl: '{name}', target: '{column}', id: {cell}, is_missing: {is_missing}}}"
        for name, column, cell, is_missing in (*parents, itself)
    )
    return f"[{', '.join(structs)}]"
