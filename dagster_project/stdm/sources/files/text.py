"""Turning a file's bytes into text."""

from pathlib import Path
from typing import TextIO

import chardet

_SAMPLE_BYTES = 200_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]


def encoding_of(path: Path, *, whole: bool = False) -> str:
    """UTF-8, or one of the two encodings that Excel and PowerShell write on Windows."""
    with path.open("rb") as file:
        sample = file.read(None if whole else _SAMPLE_BYTES)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))
    return (found["encoding"] or "utf-8").lower()


def is_utf8(encoding: str) -> bool:
    return encoding.startswith("utf-8")


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding=encoding, newline="")
