"""Noting, of a file that cannot be read, whatever can later show that its rows have come."""

from contextlib import suppress
from pathlib import Path

import duckdb

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.ingest import inbox, landing
from stdm.lake.manifest import ASIDE, UNDATED, Source
from stdm.lake.store import Lake
from stdm.sources.extract import UnreadableError
from stdm.sources.files import salvage
from stdm.sources.files.discovery import InputFile

# Any day's export begins with the same header.
_TELLING_BYTES = 1000


def note_evidence(
    con: duck.Connection,
    lake: Lake,
    members: list[tuple[InputFile, Source]],
    archives: dict[str, Path],
    scratch: Path,
) -> None:
    """The rows that can be read; or else its bytes, and the days of the files beside it."""
    held = [source for delivery in lake.manifest.held for source in delivery.waiting]
    beginnings = {source.beginning for source in held} - {""}
    for file, source in members:
        if source.refusal and not source.parts:
            _salvage(con, lake, file, source, scratch)
        if source.refusal and not source.parts:
            size = file.path.stat().st_size
            source.beginning = _beginning(file.path, size) if size >= _TELLING_BYTES else ""
            same = (s for s in held if (s.origin, s.stamp) == (source.origin, source.stamp))
            source.days = next(same, source).days or _common_days([s for _, s in members])
        # An archive is compared as a whole, once.
        paths = {file.path, archives.pop(source.origin, file.path)}
        source.continues = [b for b in beginnings if any(_begins_with(p, b) for p in paths)]


def _salvage(
    con: duck.Connection, lake: Lake, file: InputFile, source: Source, scratch: Path
) -> None:
    readable = Source(source.name, number=source.number)
    with suppress(UnreadableError, UnicodeError, duckdb.InvalidInputException):
        if extract := salvage.read(file, scratch):
            landing.land(con, lake, extract, readable)
    if readable.parts:
        source.table, source.headers = readable.table, readable.headers
        source.parts = readable.parts


def _common_days(sources: list[Source]) -> list[str]:
    """The days on which each of the readable tracing tables has rows."""
    days: dict[str, set[str]] = {}
    for source in sources:
        if source.table and TABLES[source.table].is_core and not source.refusal:
            days.setdefault(source.table, set()).update(part.day for part in source.parts)
    return sorted(set.intersection(*days.values()) - {ASIDE, UNDATED}) if days else []


def _beginning(path: Path, size: int) -> str:
    return f"{size}:{inbox.checksum(path, size)}"


def _begins_with(path: Path, beginning: str) -> bool:
    size = int(beginning.partition(":")[0])
    return path.stat().st_size >= size and _beginning(path, size) == beginning
