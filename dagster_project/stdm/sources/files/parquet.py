"""Parquet, as a data share's unload or a data frame writes it."""

from pathlib import Path

import duckdb

from stdm.catalog import Kind
from stdm.catalog.recognise import recognise
from stdm.common import duck
from stdm.sources.extract import Extract, NotOursError, UnreadableError
from stdm.sources.files.discovery import InputFile


def read(con: duck.Connection, file: InputFile, _: Path) -> Extract:
    source = f"read_parquet({duck.file_list([file.path])}, hive_partitioning = false)"
    try:
        schema = con.execute(f"describe from {source}").fetchall()
    except duckdb.Error as error:
        raise UnreadableError("it is cut short or is not Parquet. Export it again.") from error
    headers = [column[0] for column in schema]
    match = recognise(headers, file.name)
    if match is None:
        raise NotOursError("its columns are not those of a table that stdm reads")
    typed_times = frozenset(
        position
        for name, position in match.positions.items()
        if match.table[name].kind is Kind.TIME and schema[position][1].startswith("TIMESTAMP")
    )
    columns = ", ".join(
        f"#{position + 1}::{'timestamp' if position in typed_times else 'varchar'} as c{position}"
        for position in range(len(headers))
    )
    return Extract(match, headers, f"select {columns} from {source}", typed_times)
