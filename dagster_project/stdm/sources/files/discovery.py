"""Finding the files under the paths that a user gave."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from stdm.common.errors import UsageError
from stdm.sources.files import projects

# Hidden files, Excel's lock files, downloads in progress and macOS's additions to a zip.
_CLUTTER = re.compile(r"^(\.|~\$|__MACOSX$)|\.(part|partial|crdownload|tmp)$", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    name: str
    """What messages call it. For a member of an archive, the archive's name and its own."""
    path: Path
    suffix: str
    place: str = ""
    """Its whole path with forward slashes, through any archive. A trace's names its agent."""
    cut_cells: int = 0
    """For a workbook's sheet, the cells that are as long as Excel allows."""

    @classmethod
    def at(cls, path: Path, name: str, place: str = "") -> "InputFile":
        place = place or os.path.normpath(path.absolute()).replace(os.sep, "/")
        return cls(_printable(name), path, PurePath(name).suffix.lower(), _printable(place))


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def is_clutter(name: str) -> bool:
    return name != projects.STATE_FOLDER and bool(_CLUTTER.search(name))


def require_existing(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist. Give an export file, or a folder of them.")


def find(paths: Sequence[Path], leave_out: Collection[Path] = ()) -> list[Path]:
    """Each file once: in the order of the paths, and by name within a folder."""
    require_existing(paths)
    left_out = {str(path) for path in leave_out}
    found = (file for path in paths for file in _find_one(path, left_out))
    return list(dict.fromkeys(found))


def _find_one(path: Path, leave_out: set[str]) -> Iterator[Path]:
    if path.is_dir():
        yield from _walk(path, os.path.realpath(path), leave_out)
    else:
        yield path


def _walk(folder: Path, real: str, leave_out: set[str]) -> Iterator[Path]:
    """`real` is the folder's resolved path, handed down because resolving each file is slow."""
    entries = sorted(os.scandir(folder), key=lambda entry: natural_order(entry.name))
    names = {entry.name for entry in entries}
    for entry in entries:
        is_link = entry.is_symlink()
        target = os.path.realpath(entry.path) if is_link else f"{real}{os.sep}{entry.name}"
        if is_clutter(entry.name) or target in leave_out:
            continue
        if projects.is_source_code(entry.name, names):
            continue
        if entry.is_file():
            if not projects.is_side_file(target.replace(os.sep, "/"), names):
                yield folder / entry.name
        elif entry.is_dir() and not (is_link and Path(real).is_relative_to(target)):
            yield from _walk(folder / entry.name, target, leave_out)


def natural_order(name: str) -> tuple[str, str]:
    """`export`, `export (2)`, `export (10)`: the order in which they were saved."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), PurePath(name).stem), name
