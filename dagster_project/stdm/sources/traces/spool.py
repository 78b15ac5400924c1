"""Gathering the rows of any number of traces in one file for each table, to be landed once."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import msgspec

from stdm.catalog import TABLES, Kind, Layer, Table
from stdm.catalog.recognise import Match
from stdm.common import duck
from stdm.sources.extract import MAX_ROW_BYTES, Extract, UnreadableError
from stdm.sources.files import projects
from stdm.sources.files.discovery import InputFile
from stdm.sources.traces import reading, rows

_encode_lines = msgspec.json.Encoder().encode_lines


class Spool(ExitStack):
    """Add files inside `with`, and take the extracts after it."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch
        self._streams: dict[str, IO[bytes]] = {}
        self._serial = 0
        self._latest: dict[str | None, int] = {}
        self._replaced: list[int] = []

    def add(self, file: InputFile) -> bool:
        """Whether it was a trace file. Of two traces of one turn, the one added later is kept."""
        traces = reading.traces_in(file)
        for trace in traces or ():
            self._serial += 1
            for name, made in rows.rows_of(trace, projects.agent_of(file.place)).items():
                if made:
                    self._write(name, _encode_lines([row | self._tags(name) for row in made]))
            if trace.plan_id in self._latest:
                self._replaced.append(self._latest[trace.plan_id])
            self._latest[trace.plan_id] = self._serial
        return traces is not None

    def extracts(self) -> Iterator[Extract]:
        return (self._extract(TABLES[name]) for name in rows.MARKED_COLUMN if name in self._streams)

    def _tags(self, name: str) -> dict[str, int | str]:
        return {"serial": self._serial, rows.MARKED_COLUMN[name]: rows.MARK}

    def _write(self, name: str, lines: bytes) -> None:
        if len(lines) > MAX_ROW_BYTES:
            raise UnreadableError(
                f"its trace is past the limit of {MAX_ROW_BYTES // 10**6} MB. Remove the file."
            )
        if name not in self._streams:
            self._streams[name] = self.enter_context(self._path(name).open("wb"))
        self._streams[name].write(lines)

    def _path(self, name: str) -> Path:
        return self._scratch / f"traced-{name}.jsonl"

    def _extract(self, table: Table) -> Extract:
        positions = {column.name: at for at, column in enumerate(table.columns)}
        times = {column.name for column in table.of_kind(Kind.TIME)}
        types = (f"\"{name}\": '{'bigint' if name in times else 'varchar'}'" for name in positions)
        cells = (
            f'epoch_ms("{name}") as c{at}' if name in times else f'"{name}" as c{at}'
            for name, at in positions.items()
        )
        # A replaced trace may be the only one whose folder names the session's agent.
        replaced = [] if table.name in rows.OF_THE_SESSION else self._replaced
        query = f"""
            select {", ".join(cells)} from read_json(
                {duck.file_list([self._path(table.name)])}, format = 'newline_delimited',
                columns = {{serial: 'bigint', {", ".join(types)}}}, hive_partitioning = false,
                maximum_object_size = {MAX_ROW_BYTES}
            )
            where serial not in (select unnest({replaced}::bigint[]))"""
        typed_times = frozenset(positions[name] for name in times)
        return Extract(Match(table, Layer.DMO, positions), list(positions), query, typed_times)
