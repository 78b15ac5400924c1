"""Small pieces that messages are made of."""

import re
from collections.abc import Iterable
from datetime import datetime

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?", re.IGNORECASE)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some_days(days: Iterable[str]) -> str:
    listed = sorted(set(days))
    if len(listed) < 5:
        return ", ".join(listed)
    return f"{len(listed)} days from {listed[0]} to {listed[-1]}"


def minute(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def inert(text: str) -> str:
    """Text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def spreadsheet_text(cell: str) -> str:
    """A cell that a spreadsheet shows and does not run. A negative number is left as it is."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
