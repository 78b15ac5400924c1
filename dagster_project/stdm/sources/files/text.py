"""Turning a file's bytes into UTF-8, the only encoding that DuckDB reads quickly."""

import shutil
import uuid
from pathlib import Path

import chardet

_BLOCK_BYTES = 1 << 17
# Beside UTF-8, what Excel and PowerShell write on Windows.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def encoding_of(path: Path) -> str:
    found = chardet.detect(_sample(path), include_encodings=_ENCODINGS, no_match_encoding=None)
    return (found["encoding"] or "utf-8").lower()


def as_utf8(path: Path, encoding: str, scratch: Path, *, skip_lines: int = 0) -> Path:
    """The file itself when it is UTF-8 without a byte-order mark, or else a copy that is."""
    if encoding in ("ascii", "utf-8") and not skip_lines:
        return path
    copy = scratch / uuid.uuid4().hex
    with (
        path.open(encoding=encoding, newline="") as source,
        copy.open("w", encoding="utf-8", newline="") as target,
    ):
        for _ in range(skip_lines):
            source.readline()
        shutil.copyfileobj(source, target)
    return copy


def _sample(path: Path) -> bytes:
    """ASCII tells nothing of an encoding, and an export can begin with a gigabyte of it."""
    with path.open("rb") as file:
        head = block = file.read(_BLOCK_BYTES)
        while block and block.isascii():
            block = file.read(_BLOCK_BYTES)
        return block + file.read(_BLOCK_BYTES) or head
