"""One row from the versions of it that have landed: each cell is the last that was not empty."""

import re

from stdm.catalog import Column, Kind, Table
from stdm.catalog.tracing import PROVENANCE
from stdm.common import duck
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


def compared(table: Table) -> list[Column]:
    """The columns in which two versions of a row can disagree."""
    return [column for column in table.columns[1:] if column not in PROVENANCE]


def comparable(table: Table, columns: list[Column]) -> str:
    """A select list for `is_same` to compare, in which an empty cell is NULL."""
    cells = []
    for column in columns:
        value = schema.clean(column)
        if column.kind is Kind.TEXT:
            signs = ", ".join(_signs(table, column))
            value = f"""if({schema.is_filled(column)},
                {{text: md5_number({value}), signs: hash({signs})}}, null)"""
        cells.append(f"{value} as {duck.identifier(column.name)}")
    return "".join(f", {cell}" for cell in cells)


def is_same(column: Column, one: str, other: str) -> str:
    """Whether two `comparable` rows agree in a column. NULL if either has no value there."""
    a, b = (f"{row}.{duck.identifier(column.name)}" for row in (one, other))
    if column.kind is Kind.TEXT:
        return f"coalesce({a}.text = {b}.text, {a}.signs = {b}.signs)"
    return f"({a} = {b})"


def _signs(table: Table, column: Column) -> list[str]:
    """What is left of a text once it is dropped: its size, and the verdicts read from it.

    Errors' wording and promoted variables are left out: they change with releases and settings.
    """
    return [
        derived.name
        for derived in extraction.derived(table)
        if derived.text_column == column.name
        and (derived.name.endswith("_bytes") or not re.search("error|promoted", derived.name))
    ]
