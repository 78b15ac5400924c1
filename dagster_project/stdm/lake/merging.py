"""One row from the versions of it that have landed: each cell is the last that was not empty."""

from stdm import duck
from stdm.catalog import Table
from stdm.lake import extraction, schema


def repeated_keys(table: Table, versions: str) -> str:
    """The hashes of keys with several versions. They are few, and only they need merging."""
    return (
        f"select hash({schema.key(table)}) as hash from {versions} group by all having count(*) > 1"
    )


def singles(table: Table, versions: str, repeated: str) -> str:
    return f"select * from {versions} anti join {repeated} on hash({schema.key(table)}) = hash"


def repeats(table: Table, versions: str, repeated: str) -> str:
    return f"select * from {versions} semi join {repeated} on hash({schema.key(table)}) = hash"


def merged(table: Table, versions: str, names: list[str]) -> str:
    """The named columns of each key, with placeholders kept where no version has a value."""
    follows = {derived.name: derived.text_column for derived in extraction.derived(table)}
    cells = []
    for name in names:
        has_value = schema.is_filled(table[follows.get(name, name)])
        worth = f'if({has_value}, 2, ("{name}" is not null)::int)'
        rank = f"({worth}::bigint << 61) + {schema.LANDED_ORDER}"
        cells.append(f"arg_max_null({duck.identifier(name)}, {rank}) as {duck.identifier(name)}")
    columns = ", ".join(["any_value(_key) as _key", *cells])
    return f"select {columns} from {versions} as versions group by {schema.key(table)}"


def latest(table: Table, versions: str, names: list[str]) -> str:
    """The named columns of each key, as a query that stands alone."""
    repeated = f"({repeated_keys(table, versions)})"
    columns = ", ".join(["_key", *map(duck.identifier, names)])
    return f"""
        select {columns} from ({singles(table, versions, repeated)})
        union all
        {merged(table, f"({repeats(table, versions, repeated)})", names)}"""
