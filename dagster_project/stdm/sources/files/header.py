"""Finding the header of a CSV file, and with it the file's table and delimiter."""

import csv
from dataclasses import dataclass

from stdm.catalog.recognise import Match, are_labels, own_name, recognise, table_named
from stdm.sources.extract import CUT_SHORT, EMPTY, NotOursError, UnreadableError
from stdm.sources.files.discovery import InputFile

WITHIN_LINES = 30
_DELIMITERS = ",;\t|"
_HEAD_CHARACTERS = 100_000


@dataclass(frozen=True)
class Header:
    lines_above: int
    delimiter: str
    is_padded: bool
    names: list[str]
    match: Match


def find(file: InputFile, encoding: str) -> Header:
    with file.path.open(encoding=encoding, errors="replace") as stream:
        head = stream.read(_HEAD_CHARACTERS)
    if not head.strip():
        raise UnreadableError(EMPTY)
    lines, has_labels = head.split("\n"), False
    for lines_above, line in enumerate(lines[:WITHIN_LINES]):
        delimiter = max(_DELIMITERS, key=line.count)
        names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        match = recognise(names, file.name)
        if lines_above == len(lines) - 1 and (match or line.lstrip('"').startswith("ssot__")):
            raise UnreadableError(f"it ends in its header, {CUT_SHORT}")
        if match:
            return Header(lines_above, delimiter, delimiter + " " in line, names, match)
        has_labels |= len(names) > 1 and are_labels(names)
    named = table_named(file.name)
    if named and named.label.lower() in own_name(file.name).lower() and file.suffix != ".txt":
        raise UnreadableError(
            f"it is named as {named.label}, but has no header with that table's field names. "
            "Export it again with API names as headers."
        )
    if has_labels:
        raise NotOursError(
            "its headers are labels, as in a report's export, and too few match one table's "
            "fields. Export it with API names as headers, such as ssot__StartTimestamp__c"
        )
    raise NotOursError("its header is not that of a table that stdm reads")
