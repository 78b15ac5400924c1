"""CSV and its kin. DuckDB reads a regular file in place; any other is first written out tidily."""

import csv
import io
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from stdm import duck
from stdm.catalog.recognise import Match, recognise, table_named
from stdm.sources.extract import MAX_ROW_BYTES, Extract, NotOursError, UnreadableError
from stdm.sources.files import text
from stdm.sources.files.finding import InputFile

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_HEAD_CHARACTERS = 100_000
_CUT_SHORT = "so the file was cut short. Export or copy it again."


@dataclass(frozen=True)
class _Layout:
    lines_above: int
    delimiter: str
    is_padded: bool
    headers: list[str]
    match: Match


def read(_: duck.Connection, file: InputFile, scratch: Path) -> Extract:
    encoding = text.encoding_of(file.path)
    layout = _find_header(file, encoding)
    with file.path.open("rb") as stream:
        stream.seek(-1, io.SEEK_END)
        may_be_cut = stream.read() not in b"\r\n\0"

    def tidy() -> Extract:
        copy = scratch / uuid.uuid4().hex
        write(copy, _rows(file.path, layout))
        return Extract(
            layout.match, layout.headers, _query(copy, layout, ","), may_be_cut=may_be_cut
        )

    if layout.lines_above or layout.is_padded or not text.is_utf8(encoding):
        return tidy()
    query = _query(file.path, layout, layout.delimiter)
    return replace(Extract(layout.match, layout.headers, query), may_be_cut=may_be_cut, tidy=tidy)


def write(path: Path, rows: Iterable[list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _query(path: Path, layout: _Layout, delimiter: str) -> str:
    columns = ", ".join(f"c{position}: 'varchar'" for position in range(len(layout.headers)))
    return f"""
        select * from read_csv(
            {duck.file_list([path])}, columns = {{{columns}}}, header = true, auto_detect = false,
            delim = {duck.literal(delimiter)}, quote = '"', escape = '"', strict_mode = true,
            compression = 'none', hive_partitioning = false,
            max_line_size = {MAX_ROW_BYTES}, buffer_size = {MAX_ROW_BYTES}
        )"""


def _find_header(file: InputFile, encoding: str) -> _Layout:
    with file.path.open(encoding=encoding, errors="replace") as stream:
        head = stream.read(_HEAD_CHARACTERS)
    for lines_above, line in enumerate(head.split("\n")[:_HEADER_WITHIN_LINES]):
        delimiter = max(_DELIMITERS, key=line.count)
        headers = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        if match := recognise(headers, file.name):
            if line == head:
                raise UnreadableError(f"it ends in its header, {_CUT_SHORT}")
            return _Layout(lines_above, delimiter, delimiter + " " in line, headers, match)
    if not head.strip():
        raise UnreadableError("it is empty, as a failed export leaves it. Export it again.")
    if (named := table_named(file.name)) and named.label.lower() in file.name.lower():
        raise UnreadableError(
            f"it is named as {named.label}, but has no header with that table's field names. "
            "Export it again with API names as headers."
        )
    raise NotOursError("its header is not that of a table that stdm reads")


def _rows(path: Path, layout: _Layout) -> Iterator[list[str]]:
    """The header and each row that is not blank, all of the header's width."""
    csv.field_size_limit(MAX_ROW_BYTES)
    width = len(layout.headers)
    with text.open_text(path, text.encoding_of(path, whole=True)) as stream:
        reader = csv.reader(
            islice(stream, layout.lines_above, None),
            delimiter=layout.delimiter,
            skipinitialspace=layout.is_padded,
            strict=True,
        )
        try:
            for row in reader:
                if not any(cell.strip() for cell in row):
                    continue
                if len(row) < width or any(row[width:]):
                    is_last = not stream.read(1024).strip()
                    raise UnreadableError(
                        f"line {layout.lines_above + reader.line_num:,} has {len(row)} of the "
                        f"header's {width} cells, "
                        + (_CUT_SHORT if is_last and len(row) < width else "so mend or remove it.")
                    )
                yield row[:width]
        except csv.Error as error:
            raise UnreadableError(_explain(error, layout.lines_above + reader.line_num)) from error


def _explain(error: csv.Error, line: int) -> str:
    if "end of data" in str(error):
        return f"it ends inside a quoted cell, {_CUT_SHORT}"
    if "field limit" in str(error):
        return f"a cell on line {line:,} is past the limit of {MAX_ROW_BYTES // 10**6} MB."
    return f"line {line:,} has a stray quote. Inside a quoted cell, write a quote twice."
