"""Which of the inbox's files are new, and which are whole.

They stay where users put them, so each is remembered.
"""

import logging
import os
import stat
import time
import zlib
from contextlib import suppress
from pathlib import Path

from stdm.common.wording import count
from stdm.home import Home
from stdm.lake.manifest import Source
from stdm.lake.store import Lake
from stdm.sources.files import discovery
from stdm.sources.files.discovery import InputFile

log = logging.getLogger(__name__)

QUIET_SECONDS = 10
"""A file is taken for whole once it has not changed for this long, and no program is writing it."""
_EXPORT_SECONDS = 3600
"""Files in one folder that were written this close together are taken for one export."""


def new_files(lake: Lake) -> list[InputFile]:
    home = lake.home
    paths = discovery.find([home.inbox]) if home.inbox.exists() else []
    found = (InputFile.at(path, path.relative_to(home.root).as_posix()) for path in paths)
    return [file for file in found if not _is_known(lake.manifest.inbox, file)]


def taken_out(lake: Lake) -> list[Source]:
    """The held files that have been removed from the inbox."""
    held = _held(lake) if lake.home.inbox.exists() else []
    return [source for source in held if not (lake.home.root / source.origin).exists()]


def create_if_missing(lake: Lake) -> None:
    """A backup need not have the inbox. Nobody took its held files out, so they stay held."""
    if not lake.home.inbox.exists():
        for source in _held(lake):
            source.is_file_gone = True
        lake.commit()
        lake.home.inbox.mkdir()


def _held(lake: Lake) -> list[Source]:
    waiting = (source for delivery in lake.manifest.held for source in delivery.waiting)
    return [source for source in waiting if source.is_in_inbox and source.is_current]


def unfinished(home: Home, files: list[InputFile]) -> list[InputFile]:
    """Those that are in the inbox and still growing, and the rest of their exports.

    Waits until each has had its quiet time, so that a run right after a copy reads the copy.
    """
    before = stamps(home, files)
    ages = {file: time.time() - int(s.split(":")[1]) / 1e9 for file, s in before.items()}
    if (wait := QUIET_SECONDS - max(0, min(ages.values(), default=QUIET_SECONDS))) > 0:
        log.info("Waiting %.0f s, to see that the inbox's new files are whole", max(1, wait))
        time.sleep(wait)
    growing = list(dict.fromkeys([*being_written(list(before)), *changed_since(before)]))
    exports = {_export(home, file) for file in growing}
    rest = [
        file
        for file, age in ages.items()
        if file not in growing and _export(home, file) in exports and age < _EXPORT_SECONDS
    ]
    tell_of_leaving(growing, len(rest))
    return [*growing, *rest]


def stamps(home: Home, files: list[InputFile]) -> dict[InputFile, str]:
    """Of those that are in the inbox."""
    inside = f"{home.inbox.as_posix()}/"
    return {file: stamp(file.path) for file in files if file.place.startswith(inside)}


def changed_since(before: dict[InputFile, str]) -> list[InputFile]:
    return [
        file for file, was in before.items() if not file.path.exists() or stamp(file.path) != was
    ]


def tell_of_leaving(growing: list[InputFile], others: int) -> None:
    if growing:
        names = growing[0].name
        if len(growing) > 1:
            names += f" and {count(len(growing) - 1, 'more file')}"
        rest = f", with {count(others, 'other file')} of the same export" if others else ""
        log.warning("Still being written: %s. Left for the next run%s.", names, rest)


def being_written(files: list[InputFile]) -> list[InputFile]:
    """Those that a program has open to write. Only Linux tells, and only of this user's."""
    targets = set()
    for folder in Path("/proc").glob("[0-9]*/fd") if files else ():
        # Programs end and files close while we look.
        with suppress(OSError):
            for link in folder.iterdir():
                with suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:
                        targets.add(str(link.readlink()))
    return [file for file in files if os.path.realpath(file.path) in targets]


def _export(home: Home, file: InputFile) -> tuple[str, ...]:
    """The inbox's folder that holds a file, if any."""
    return Path(file.place).relative_to(home.inbox).parent.parts[:1]


def stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def seal(path: Path) -> str:
    """The stamp, and a checksum by which to know the file when a copy has changed its time."""
    return f"{stamp(path)}:{checksum(path, path.stat().st_size)}"


def checksum(path: Path, size: int) -> int:
    """Of the file's first `size` bytes."""
    total = 0
    with path.open("rb") as file:
        while chunk := file.read(min(1 << 20, size - file.tell())):
            total = zlib.crc32(chunk, total)
    return total


def _is_known(seals: dict[str, str], file: InputFile) -> bool:
    if file.name not in seals:
        return False
    size, changed_at, content = seals[file.name].split(":")
    if stamp(file.path) == f"{size}:{changed_at}":
        return True
    if file.path.stat().st_size != int(size) or not (now := seal(file.path)).endswith(
        f":{content}"
    ):
        return False
    seals[file.name] = now
    return True
