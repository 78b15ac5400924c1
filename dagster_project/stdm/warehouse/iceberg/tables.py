"""What is done to one Iceberg table without Trino."""

import uuid
from collections.abc import Sequence
from typing import Any

import duckdb
from pyiceberg.manifest import DataFile, FileFormat
from pyiceberg.table import Table, TableProperties

from stdm.common import duck
from stdm.common.errors import StdmError, UsageError
from stdm.warehouse.iceberg.catalog import Catalog

# pyiceberg holds a file's rows in memory while it writes them.
_FILE_BYTES = 64_000_000
_BATCH_ROWS = 50_000


def upload(catalog: Catalog, name: tuple[str, str], rows: duckdb.DuckDBPyRelation) -> None:
    batches = rows.to_arrow_reader(_BATCH_ROWS)
    catalog.iceberg.create_table(
        name,
        batches.schema,
        location=f"{catalog.root}/{name[1]}-{uuid.uuid4().hex}",
        properties={TableProperties.WRITE_TARGET_FILE_SIZE_BYTES: str(_FILE_BYTES)},
    ).append(batches)


def read_published(
    catalog: Catalog, name: str, columns: Sequence[str]
) -> list[tuple[Any, ...]] | None:
    """None where the table or its files are gone, which a rebuild is there to repair."""
    if name not in catalog.pointers(catalog.published):
        return None
    try:
        table = catalog.iceberg.load_table((catalog.published, name))
        rows = table.scan(selected_fields=tuple(columns)).to_arrow()
    except FileNotFoundError:
        return None
    return list(zip(*(rows[column].to_pylist() for column in columns), strict=True))


def data_files(table: Table) -> list[DataFile]:
    """Files that hold exactly the table's rows."""
    tasks = list(table.scan().plan_files())
    if any(task.delete_files for task in tasks):
        raise StdmError(
            f"{table.name()[-1]} has rows that are deleted but still in its files. "
            "If it is a model of yours, remove the hook that deletes or updates them."
        )
    if any(task.file.file_format is not FileFormat.PARQUET for task in tasks):
        raise UsageError("Set iceberg.file-format=PARQUET, the default, in Trino's catalog.")
    return [task.file for task in tasks]


def without_history(table: Table) -> Table:
    """The same files as a table of one snapshot.

    Expiring snapshots would not do: manifests go on naming the least and greatest values of files
    that are gone, and those may be a forgotten person's.
    """
    catalog, files = table.catalog, data_files(table)
    catalog.drop_table(table.name())
    fresh = catalog.create_table(
        table.name(), table.schema(), table.location(), table.spec(), properties=table.properties
    )
    with fresh.transaction() as change, change.update_snapshot().fast_append() as snapshot:
        for file in files:
            snapshot.append_data_file(file)
    return fresh


def describe(table: Table, descriptions: dict[str, str]) -> None:
    """In one commit, where dbt would make one for each column."""
    with table.update_schema() as schema:
        for column in table.schema().columns:
            if description := descriptions.get(column.name):
                schema.update_column((column.name,), doc=description)


def create_view(con: duck.Connection, name: str, table: Table) -> None:
    """A DuckDB view of the table's current files, so that readers need no second SQL."""
    view, columns = duck.identifier(name), table.schema().columns
    if paths := [file.file_path for file in data_files(table)]:
        names = ", ".join(duck.identifier(column.name) for column in columns)
        rows = f"{names} from read_parquet({duck.file_list(paths)}, hive_partitioning = false)"
    else:
        types = con.from_arrow(table.schema().as_arrow().empty_table()).types
        nulls = (
            f"null::{sql_type} as {duck.identifier(column.name)}"
            for column, sql_type in zip(columns, types, strict=True)
        )
        rows = f"{', '.join(nulls)} where false"
    con.execute(f"create view {view} as select {rows}")
    comments = {f"column {view}.{duck.identifier(column.name)}": column.doc for column in columns}
    for subject, text in (comments | {f"view {view}": table.properties.get("comment")}).items():
        if text:
            con.execute(f"comment on {subject} is {duck.literal(text)}")
