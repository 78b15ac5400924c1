"""Turning archives and workbooks into plain files."""

import gzip
import uuid
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from stdm.sources.extract import EXCEL_CELL_LENGTH, UnreadableError
from stdm.sources.files import delimited, projects
from stdm.sources.files.discovery import InputFile, is_clutter, natural_order

MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 256_000_000
MAX_NESTING = 3
_CHUNK_BYTES = 1 << 20


def is_packed(file: InputFile) -> bool:
    return file.suffix in (".gz", ".zip", ".xlsx")


def unpack(file: InputFile, scratch: Path) -> list[InputFile]:
    """The plain files in `file`, written to `scratch`; or `file` itself when it is plain."""
    if not is_packed(file):
        return [file]
    try:
        return _Unpacker(scratch, file.path.stat().st_size).unpack(file, depth=0)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UnreadableError("it is cut short or damaged. Export or copy it again.") from error


class _Unpacker:
    def __init__(self, scratch: Path, packed_bytes: int) -> None:
        self._scratch = scratch
        self._room = max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes)

    def unpack(self, file: InputFile, depth: int) -> list[InputFile]:
        opener = {".gz": self._gunzip, ".zip": self._unzip, ".xlsx": self._sheets}.get(file.suffix)
        if opener is None:
            return [file]
        if depth == MAX_NESTING:
            raise UnreadableError(f"it nests more than {MAX_NESTING} archives. Unpack it first.")
        return [plain for member in opener(file) for plain in self.unpack(member, depth + 1)]

    def _gunzip(self, file: InputFile) -> list[InputFile]:
        with gzip.open(file.path) as packed:
            name, place = (each[: -len(".gz")] for each in (file.name, file.place))
            return [InputFile.at(self._copy(packed), name, place)]

    def _unzip(self, file: InputFile) -> list[InputFile]:
        members = []
        with zipfile.ZipFile(file.path) as archive:
            self._require_room(sum(entry.file_size for entry in archive.infolist()))
            for entry in sorted(_wanted(archive.infolist()), key=_entry_order):
                try:
                    packed = archive.open(entry)
                except RuntimeError as error:
                    raise UnreadableError(
                        "it has a password or an unusual compression. Unpack it first."
                    ) from error
                with packed:
                    name, place = (f"{each}/{entry.filename}" for each in (file.name, file.place))
                    members.append(InputFile.at(self._copy(packed), name, place))
        return members

    def _sheets(self, file: InputFile) -> list[InputFile]:
        from python_calamine import CalamineError, CalamineWorkbook

        with zipfile.ZipFile(file.path) as archive:
            self._require_room(sum(entry.file_size for entry in archive.infolist()))
        sheets = []
        try:
            with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
                for title in book.sheet_names:
                    if rows := book.get_sheet_by_name(title, load_merged_cells=False).to_python():
                        path = self._new_path()
                        delimited.write(path, (list(map(_cell_text, row)) for row in rows))
                        name, cut_cells = f"{file.name} [{title}]", _count_cut(rows)
                        sheets.append(InputFile(name, path, ".csv", cut_cells=cut_cells))
        except CalamineError as error:
            raise UnreadableError("it is not a workbook that opens. Save it again.") from error
        return sheets

    def _copy(self, packed: IO[bytes] | BufferedIOBase) -> Path:
        path = self._new_path()
        with path.open("wb") as plain:
            while chunk := packed.read(_CHUNK_BYTES):
                self._require_room(len(chunk))
                self._room -= plain.write(chunk)
        return path

    def _require_room(self, size: int) -> None:
        if size > self._room:
            raise UnreadableError(
                f"it expands past the limit of {MAX_EXPANSION} times its size. "
                "If it is a real export, unpack it first."
            )

    def _new_path(self) -> Path:
        return self._scratch / uuid.uuid4().hex


def _wanted(entries: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """The files that a search would find if the archive were unpacked."""
    listing = defaultdict(set)
    for entry in entries:
        for folder, name in _way_to(entry):
            listing[folder].add(name)

    def is_wanted(entry: zipfile.ZipInfo) -> bool:
        way = [(name, listing[folder]) for folder, name in _way_to(entry)]
        if any(is_clutter(name) or projects.is_source_code(name, near) for name, near in way):
            return False
        return bool(way) and not projects.is_side_file(entry.filename, way[-1][1])

    return [entry for entry in entries if not entry.is_dir() and is_wanted(entry)]


def _way_to(entry: zipfile.ZipInfo) -> list[tuple[tuple[str, ...], str]]:
    """Each folder above an entry, with the name in it that leads on."""
    parts = Path(entry.filename).parts
    return [(parts[:depth], name) for depth, name in enumerate(parts)]


def _entry_order(entry: zipfile.ZipInfo) -> list[tuple[str, str]]:
    """The order that the files would have if unpacked, since a later file's values win."""
    return [natural_order(part) for part in entry.filename.split("/")]


def _count_cut(rows: Iterable[Iterable[object]]) -> int:
    """Excel counts UTF-16 units, of which an emoji takes two."""
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    return sum(len(text.encode("utf-16-le")) == 2 * EXCEL_CELL_LENGTH for text in texts)


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime):
        # Seconds are left out where there are none, so that times cut to minutes show as such.
        return cell.isoformat(timespec="auto" if cell.second or cell.microsecond else "minutes")
    if isinstance(cell, date):
        return f"{cell}T00:00"  # A workbook cannot tell midnight from a date.
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)
