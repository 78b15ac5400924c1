"""Which of the inbox's files are new. They stay where users put them, so each is remembered."""

import zlib
from pathlib import Path

from stdm.lake.store import Lake
from stdm.sources.files import finding
from stdm.sources.files.finding import InputFile


def new_files(lake: Lake) -> list[InputFile]:
    home = lake.home
    paths = finding.find([home.inbox]) if home.inbox.exists() else []
    found = (InputFile.at(path, path.relative_to(home.root).as_posix()) for path in paths)
    return [file for file in found if not _is_known(lake.manifest.inbox, file)]


def stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def seal(path: Path) -> str:
    """The stamp, and a checksum by which to know the file when a copy has changed its time."""
    stamped, checksum = stamp(path), 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{stamped}:{checksum}"


def _is_known(seals: dict[str, str], file: InputFile) -> bool:
    """Landing an old file again would undo the corrections that came after it."""
    if file.name not in seals:
        return False
    size, time, checksum = seals[file.name].split(":")
    if stamp(file.path) == f"{size}:{time}":
        return True
    if file.path.stat().st_size != int(size) or not (now := seal(file.path)).endswith(
        f":{checksum}"
    ):
        return False
    seals[file.name] = now
    return True
