"""Finding the files under the paths that a user gave."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from stdm.errors import UsageError

# Hidden files, Excel's lock files, downloads in progress and macOS's additions to a zip.
_CLUTTER = re.compile(r"^(\.|~\$|__MACOSX$)|\.(part|partial|crdownload|tmp)$", re.IGNORECASE)


@dataclass(frozen=True)
class InputFile:
    name: str
    """What messages call it. For a member of an archive, the archive's name and its own."""
    path: Path
    suffix: str

    @classmethod
    def at(cls, path: Path, name: str) -> "InputFile":
        printable = name.encode(errors="replace").decode()
        return cls(printable, path, PurePath(name).suffix.lower())


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.search(name))


def require_existing(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist. Give an export file, or a folder of them.")


def find(paths: Sequence[Path], leave_out: Collection[Path] = ()) -> list[Path]:
    """Each file once: in the order of the paths, and by name within a folder."""
    require_existing(paths)
    found = (file for path in paths for file in _walk(path, leave_out))
    return list(dict.fromkeys(found))


def _walk(path: Path, leave_out: Collection[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in sorted(os.scandir(path), key=lambda entry: natural_order(entry.name)):
        child = Path(entry.path)
        if is_clutter(entry.name) or child.resolve() in leave_out:
            continue
        is_loop = entry.is_symlink() and path.resolve().is_relative_to(child.resolve())
        if entry.is_file() or (entry.is_dir() and not is_loop):
            yield from _walk(child, leave_out)


def natural_order(name: str) -> tuple[str, str]:
    """`export`, `export (2)`, `export (10)`: the order in which they were saved."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), PurePath(name).stem), name
