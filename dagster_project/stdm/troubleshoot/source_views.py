"""The lake under Salesforce's own table and column names, so that the org's SQL runs here.

The views hold text, so they are temporary: they end with the connection that made them.
"""

import re

from stdm.catalog import TABLES, Layer, Table
from stdm.common import duck
from stdm.lake import merging
from stdm.lake.manifest import Part
from stdm.lake.store import Lake


def create(con: duck.Connection, lake: Lake, query: str, *, list_all: bool = False) -> None:
    """Define the views that the query names. With `list_all`, define the others without rows."""
    words = set(re.findall(r"\w+", query.lower()))
    for table in TABLES.values():
        for layer in Layer:
            name = table.name_in(layer)
            if name and (name.lower() in words or list_all):
                # Defining a view opens each of its files, which a mere listing need not wait for.
                parts = lake.parts(table) if name.lower() in words else []
                rows = _rows(lake, table, layer, parts)
                con.execute(f"create temp view {duck.identifier(name)} as {rows}")


def _rows(lake: Lake, table: Table, layer: Layer, parts: list[Part]) -> str:
    latest = merging.latest(table, lake.scan(table, parts), [c.name for c in table.columns])
    columns = ", ".join(
        f"{duck.identifier(column.name)} as {duck.identifier(name)}"
        for column in table.columns
        if (name := column.name_in(layer))
    )
    # Rows made from trace files share these tables, but the org has never had them.
    origin = next((name for name in ("data_source", "feature") if name in table), "null")
    return f"select {columns} from ({latest}) where {origin} is distinct from 'trace'"
