"""The JSON documents of the lake and of `state/`, each stamped with the format's version."""

from pathlib import Path
from typing import TypeVar

import msgspec

from stdm.common import atomic
from stdm.common.errors import StdmError

FORMAT_VERSION = 2
"""Format 2 only adds fields with defaults, so a document in format 1 is read as it is."""


class Document(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION


class DamagedError(StdmError):
    """A document that cannot be read."""


D = TypeVar("D", bound=Document)


def load(path: Path, kind: type[D]) -> D:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=Document).format_version
        if version > FORMAT_VERSION:
            raise StdmError(
                f"{path} was written by a newer stdm (format {version}; this one reads up to "
                f"{FORMAT_VERSION}). Upgrade stdm. Nothing was changed."
            )
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise DamagedError(
            f'{path} is damaged ({error}). See "A file in the home is damaged" in docs/runbook.md.'
        ) from error


def load_if_sound(path: Path, kind: type[D]) -> D | None:
    """For a record that only informs, whose loss must stop nothing."""
    try:
        return load(path, kind)
    except (FileNotFoundError, DamagedError):
        return None


def load_or_new(path: Path, kind: type[D]) -> D:
    return load(path, kind) if path.exists() else kind()


def save(path: Path, document: Document) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    document.format_version = FORMAT_VERSION
    atomic.write(path, msgspec.json.encode(document))
