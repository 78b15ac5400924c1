"""Searching files for a phrase, also inside Parquet, DuckDB and archives."""

import bz2
import gzip
import lzma
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path, PurePath
from typing import IO

import duckdb

from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.home import Home
from stdm.lake import matching
from stdm.lake.matching import Phrase
from stdm.sources.files import text, unpacking
from stdm.warehouse import reader

_CHUNK = 1 << 22
_OVERLAP = 1 << 12
_ZIPS = (".zip", ".xlsx", ".docx", ".pptx", ".ods")
_OPAQUE = (".7z", ".rar", ".zst", ".pdf", ".avro", ".orc")
_COMPRESSED = {".gz": gzip.GzipFile, ".bz2": bz2.BZ2File, ".xz": lzma.LZMAFile}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True)
class Leftover:
    """A file that holds the phrase, or that may."""

    path: Path
    inside: tuple[str, ...] = ()
    """The tables or the archive's members that hold it."""
    is_unreadable: bool = False


class _UnsearchableError(Exception):
    pass


@dataclass
class Search:
    """The caller holds the home's lock, and has installed the phrase in `con`."""

    con: duck.Connection
    home: Home
    phrase: Phrase

    def under(self, folder: Path) -> list[Leftover]:
        found = []
        for path in _files(folder, leave_out=self.home.scratch):
            try:
                inside = list(self._places(path, path.name, depth=0))
            # zipfile raises RuntimeError for a member with a password.
            except (*_DAMAGE, RuntimeError, duckdb.Error, StdmError, _UnsearchableError):
                found.append(Leftover(path, is_unreadable=True))
            else:
                if inside or self.phrase.is_in(path.name):
                    found.append(Leftover(path, tuple(filter(None, inside))))
        return found

    def _places(self, path: Path, name: str, depth: int) -> Iterator[str]:
        """The names of the file's parts that hold the phrase. A plain file is one part, ""."""
        suffix = PurePath(name).suffix.lower()
        if suffix in _OPAQUE or depth > unpacking.MAX_NESTING:
            raise _UnsearchableError
        if suffix in (*_ZIPS, *_COMPRESSED, ".tar", ".tgz"):
            for member, stream in _members(path, PurePath(name).stem, suffix):
                with self._unpacked(stream, path.stat().st_size) as plain:
                    if list(self._places(plain, member, depth + 1)):
                        yield member
        elif suffix == ".duckdb":
            yield from self._tables(path)
        elif suffix == ".parquet":
            rows = f"read_parquet({duck.file_list([path])}, hive_partitioning = false)"
            if self._is_in_rows(self.con, rows):
                yield ""
        elif self._is_in_text(path):
            yield ""

    def _tables(self, path: Path) -> Iterator[str]:
        """Views too, since on Trino they are how the marts are read."""
        with reader.marts(self.home) if path == self.home.warehouse else _attached(path) as con:
            self.phrase.install(con)
            listed = con.execute(
                "select table_schema, table_name from information_schema.tables "
                "where table_catalog = current_database() order by all"
            )
            for schema, table in listed.fetchall():
                if self._is_in_rows(con, f"{duck.identifier(schema)}.{duck.identifier(table)}"):
                    yield table

    def _is_in_rows(self, con: duck.Connection, rows: str) -> bool:
        columns = con.execute(f"describe from {rows}").fetchall()
        # A phone number can be stored as a number, but a name cannot.
        is_number = self.phrase.text.isdigit()
        cells = [
            f"{duck.identifier(name)}::varchar"
            for name, sql_type, *_ in columns
            if is_number or any(word in sql_type for word in ("VARCHAR", "JSON", "BLOB", "ENUM"))
        ]
        condition = self.phrase.condition(matching.joined(", ".join([*cells, "''"])))
        return bool(duck.values(con, f"select 1 from {rows} where {condition} limit 1"))

    def _is_in_text(self, path: Path) -> bool:
        with path.open(encoding=text.encoding_of(path), errors="replace") as file:
            tail = ""
            while chunk := file.read(_CHUNK):
                query = f"select {self.phrase.condition('chunk')} from (select ? as chunk)"
                if self.con.execute(query, [tail + chunk]).fetchall() == [(True,)]:
                    return True
                tail = chunk[-_OVERLAP:]
        return False

    @contextmanager
    def _unpacked(self, stream: IO[bytes] | BufferedIOBase, packed_bytes: int) -> Iterator[Path]:
        room = max(unpacking.FREE_EXPANSION_BYTES, unpacking.MAX_EXPANSION * packed_bytes)
        with tempfile.TemporaryDirectory(dir=self.home.scratch) as folder:
            path = Path(folder, "member")
            with stream, path.open("wb") as plain:
                while chunk := stream.read(_CHUNK):
                    if (room := room - plain.write(chunk)) < 0:
                        raise _UnsearchableError
            yield path


def _members(
    path: Path, stem: str, suffix: str
) -> Iterator[tuple[str, IO[bytes] | BufferedIOBase]]:
    """Every member. Landing unpacks only those that may be exports, which is too few here."""
    if suffix in _COMPRESSED:
        yield stem, _COMPRESSED[suffix](path)
    elif suffix in _ZIPS:
        with zipfile.ZipFile(path) as archive:
            yield from ((entry.filename, archive.open(entry)) for entry in archive.infolist())
    else:
        with tarfile.open(path) as tar:
            yield from ((e.name, file) for e in tar if e.isfile() and (file := tar.extractfile(e)))


@contextmanager
def _attached(path: Path) -> Iterator[duck.Connection]:
    with duck.connect() as con:
        con.execute(f"attach {duck.literal(path)} as searched (read_only); use searched")
        yield con


def _files(folder: Path, leave_out: Path) -> list[Path]:
    """Through links, as the inbox is read, and with each folder that cannot be listed."""
    found, seen = [], set()

    def unlisted(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            found.append(Path(error.filename))

    for parent, folders, names in os.walk(folder, onerror=unlisted, followlinks=True):
        if (real := os.path.realpath(parent)) in seen or Path(parent) == leave_out:
            folders.clear()
            continue
        seen.add(real)
        # So that a folder is found under its own name before any link to it.
        folders.sort(key=lambda name: Path(parent, name).is_symlink())
        found += [path for name in names if (path := Path(parent, name)).is_file()]
    return sorted(found)
