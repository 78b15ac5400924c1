"""Turning a file's bytes into UTF-8, the only encoding that DuckDB reads quickly."""

import codecs
import re
import shutil
import uuid
from pathlib import Path

import chardet

_BLOCK_BYTES = 1 << 17
# Beside UTF-8, what Excel and PowerShell write on Windows.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]
_NON_ASCII_WORD = re.compile(rb"[\x80-\xff]{3,}")
_SMALLEST_ALPHABET = 16


def encoding_of(path: Path) -> str:
    """A file that fits none of ours is taken for UTF-8, and so is refused when it is read."""
    sample = _sample(path)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    is_garbled = encoding == "cp1252" and (_is_mostly_utf8(sample) or _is_another_script(sample))
    return "utf-8" if is_garbled else encoding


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


def _is_mostly_utf8(sample: bytes) -> bool:
    """Nearly any bytes are valid Windows-1252, but few pairs of its characters are valid UTF-8."""
    text = sample.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return text.count("\ufffd") < non_ascii / 2


def _is_another_script(sample: bytes) -> bool:
    """Western accents stand among plain letters. Other scripts have whole words without any."""
    in_words = b"".join(_NON_ASCII_WORD.findall(sample))
    non_ascii = len(sample) - len(sample.decode("ascii", errors="ignore"))
    return len(in_words) > non_ascii / 2 and len(set(in_words)) >= _SMALLEST_ALPHABET


def _sample(path: Path) -> bytes:
    """ASCII tells nothing of an encoding, and an export can begin with a gigabyte of it."""
    with path.open("rb") as file:
        head = block = file.read(_BLOCK_BYTES)
        while block and block.isascii():
            block = file.read(_BLOCK_BYTES)
        return block + file.read(_BLOCK_BYTES) or head
