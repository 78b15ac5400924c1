"""An Iceberg table as a DuckDB view of its current files, so that readers need no second SQL."""

from pyiceberg.table import Table

from stdm import duck
from stdm.warehouse.iceberg.tables import data_files


def create(con: duck.Connection, name: str, table: Table) -> None:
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
