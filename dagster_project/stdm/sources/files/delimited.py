"""CSV and its kin. DuckDB reads a regular file in place; any other is first written out tidily."""

import csv
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from stdm.common import duck
from stdm.common.wording import count
from stdm.sources.extract import CUT_SHORT, MAX_ROW_BYTES, TOO_LONG, Extract, UnreadableError
from stdm.sources.files import ending, header, text
from stdm.sources.files.discovery import InputFile
from stdm.sources.files.header import Header


def read(_: duck.Connection, file: InputFile, scratch: Path) -> Extract:
    encoding = text.encoding_of(file.path)
    head = header.find(file, encoding)
    path = file.path
    # DuckDB passes over a byte-order mark, but not over a title with a quote or a blank line.
    if head.lines_above or encoding != "utf-8-sig":
        path = text.as_utf8(path, encoding, scratch, skip_lines=head.lines_above)
    ending.require_whole(path, head.delimiter)
    may_be_cut = not ending.has_line_break(path)

    def tidy() -> Extract:
        copy = scratch / uuid.uuid4().hex
        write(copy, _rows(path, head))
        rows = query(copy, head, ",", is_checked=True)
        return Extract(
            head.match, head.names, rows, may_be_cut=may_be_cut, cut_cells=file.cut_cells
        )

    if head.is_padded:
        return tidy()
    rows = query(path, head, head.delimiter, is_checked=False)
    return Extract(
        head.match, head.names, rows, may_be_cut=may_be_cut, cut_cells=file.cut_cells, tidy=tidy
    )


def write(path: Path, rows: Iterable[list[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def query(path: Path, head: Header, delimiter: str, *, is_checked: bool) -> str:
    # Only the parallel reader notices an unclosed quote, and only the serial one is never
    # misled by a cell that itself looks like CSV.
    columns = ", ".join(f"c{position}: 'varchar'" for position in range(len(head.names)))
    return f"""
        select * from read_csv(
            {duck.file_list([path])}, columns = {{{columns}}}, header = true,
            auto_detect = false, delim = {duck.literal(delimiter)}, quote = '"', escape = '"',
            strict_mode = true, compression = 'none', hive_partitioning = false,
            max_line_size = {MAX_ROW_BYTES}, buffer_size = {MAX_ROW_BYTES},
            parallel = {not is_checked}
        )"""


def _rows(path: Path, head: Header) -> Iterator[list[str]]:
    """The header and each row that is not blank, all of the header's width."""
    csv.field_size_limit(MAX_ROW_BYTES)
    width = len(head.names)
    needed = max(position for position, name in enumerate(head.names) if name.strip()) + 1
    with path.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(
            stream, delimiter=head.delimiter, skipinitialspace=head.is_padded, strict=True
        )
        try:
            for row in reader:
                if not any(cell.strip() for cell in row):
                    continue
                if len(row) < needed or any(row[width:]):
                    is_last = not stream.read(1024).strip()
                    line = head.lines_above + reader.line_num
                    raise UnreadableError(_explain_width(line, len(row), needed, is_last))
                yield row[:width] + [""] * (width - len(row))
        except csv.Error as error:
            raise UnreadableError(_explain(error, head.lines_above + reader.line_num)) from error


def _explain_width(line: int, cells: int, needed: int, is_last: bool) -> str:
    found = f"line {line:,} has {count(cells, 'cell')} where the header has {needed}"
    if cells > needed:
        return f"{found}. Put quotes around any cell that holds the delimiter."
    if is_last:
        return f"{found}, {CUT_SHORT} If that line is a footer, remove it."
    return f"{found}. Fix or remove that line."


def _explain(error: csv.Error, line: int) -> str:
    if "end of data" in str(error):
        return f"it ends inside a quoted cell, {CUT_SHORT}"
    if "field limit" in str(error):
        return TOO_LONG
    return f"line {line:,} has a stray quote. Inside a quoted cell, write a quote twice."
