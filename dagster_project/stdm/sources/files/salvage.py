"""What can be read of a file that is cut or damaged. It tells when its rows have come again."""

import csv
import mmap
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from stdm.catalog.recognise import Match, recognise
from stdm.sources.extract import MAX_ROW_BYTES, Extract, NotOursError
from stdm.sources.files import delimited, header, text
from stdm.sources.files.discovery import InputFile
from stdm.sources.files.header import Header

_FIELD_NAME = re.compile(rb'"(\w+__c)"\s*:', re.IGNORECASE)
_HEAD_BYTES = 1_000_000


def read(file: InputFile, scratch: Path) -> Extract | None:
    """The whole rows of a CSV file, or the ids in a JSON file."""
    with suppress(NotOursError):
        if file.suffix in (".csv", ".tsv", ".txt") and file.path.stat().st_size:
            encoding = text.encoding_of(file.path)
            head = header.find(file, encoding)
            return _extract(head, _whole_rows(file.path, encoding, head), scratch)
    if file.suffix in (".json", ".jsonl", ".ndjson"):
        with file.path.open("rb") as stream:
            found = dict.fromkeys(_FIELD_NAME.findall(stream.read(_HEAD_BYTES)))
        names = [name.decode() for name in found]
        if (match := recognise(names, file.name)) and match.table.key in match.positions:
            name = names[match.positions[match.table.key]]
            only_key = Match(match.table, match.layer, {match.table.key: 0})
            return _extract(Header(0, ",", False, [name], only_key), _ids(file.path, name), scratch)
    return None


def _extract(head: Header, rows: Iterator[list[str]], scratch: Path) -> Extract:
    copy = scratch / uuid.uuid4().hex
    delimited.write(copy, chain([head.names], rows))
    return Extract(head.match, head.names, delimited.query(copy, head, ",", is_checked=True))


def _whole_rows(path: Path, encoding: str, head: Header) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_ROW_BYTES)
    with path.open(encoding=encoding, errors="replace", newline="") as stream, suppress(csv.Error):
        # A last line without its end may have been cut anywhere.
        ended = (line for line in stream if line.endswith(("\n", "\r")))
        rows = csv.reader(
            islice(ended, head.lines_above + 1, None),
            delimiter=head.delimiter,
            skipinitialspace=head.is_padded,
            strict=True,
        )
        yield from (row for row in rows if len(row) == len(head.names))


def _ids(path: Path, name: str) -> Iterator[list[str]]:
    pattern = re.compile(rb'"%b"\s*:\s*"([^"\\]+)"' % name.encode())
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        cells = (found[1].decode(errors="replace") for found in pattern.finditer(content))
        yield from ([cell] for cell in cells if cell != "NOT_SET")
