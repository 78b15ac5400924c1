"""Export files, as users really save them."""

from pathlib import Path

from stdm.common import duck
from stdm.sources.extract import EMPTY, Extract, NotOursError, UnreadableError
from stdm.sources.files import delimited, json_rows, parquet
from stdm.sources.files.discovery import InputFile

_READERS = {
    ".csv": delimited.read,
    ".tsv": delimited.read,
    ".txt": delimited.read,
    ".json": json_rows.read,
    ".jsonl": json_rows.read,
    ".ndjson": json_rows.read,
    ".parquet": parquet.read,
}


def read(con: duck.Connection, file: InputFile, scratch: Path) -> Extract:
    """Open one unpacked file. Working copies go in `scratch`."""
    if file.suffix == ".xls":
        raise UnreadableError("it is an old Excel workbook. Save it as .xlsx or CSV.")
    if file.suffix not in _READERS:
        raise NotOursError("not a CSV, JSON, Parquet or Excel file")
    if file.path.stat().st_size == 0:
        if file.suffix == ".txt":
            raise NotOursError("empty")
        raise UnreadableError(EMPTY)
    return _READERS[file.suffix](con, file, scratch)
