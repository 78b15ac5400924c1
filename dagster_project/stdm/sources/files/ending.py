"""What the end of a CSV file shows, since nothing in the format marks a file as complete."""

import io
import mmap
import re
from pathlib import Path

from stdm.sources.extract import CUT_SHORT, MAX_ROW_BYTES, TOO_LONG, UnreadableError

_TAIL_BYTES = 100_000


def has_line_break(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(-1, io.SEEK_END)
        return stream.read() in b"\r\n"


def require_whole(path: Path, delimiter: str) -> None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        tail = content[-_TAIL_BYTES:]
        end = len(content) - len(tail) + len(tail.rstrip())
        start = end - MAX_ROW_BYTES
        # DuckDB drops a last line of twice the limit without a word.
        if start > 0 and all(content.rfind(mark, start, end) < 0 for mark in (b"\n", b"\r")):
            raise UnreadableError(TOO_LONG)
    if _ends_inside_a_value(tail.decode(errors="replace"), delimiter):
        raise UnreadableError(f"it ends inside a value, {CUT_SHORT}")


def _ends_inside_a_value(tail: str, delimiter: str) -> bool:
    """The two cuts that leave a readable cell: a time without its zone, and part of NOT_SET."""
    *above, last = (line.rpartition(delimiter)[2].strip() for line in tail.split("\n"))
    if last in ("NOT", "NOT_", "NOT_S", "NOT_SE"):
        return True
    shapes = {_time_shape(cell) for cell in above} - {""}
    own = _time_shape(last)
    return bool(own and shapes) and all(each != own and each.startswith(own) for each in shapes)


def _time_shape(cell: str) -> str:
    """Without the fraction, whose trailing zeros some exports drop."""
    if not re.match(r"\d{4}-\d\d-\d\d[T ]\d", cell):
        return ""
    return re.sub(r"\d", "0", re.sub(r"\.\d*", "", cell))
