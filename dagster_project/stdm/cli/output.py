"""What a command prints: rows as a table, CSV or JSON, and notes on standard error."""

import csv
import io
import logging
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from typing import Any

from stdm.common.wording import inert, spreadsheet_text

Row = Sequence[Any]

_MOST_TABLE_ROWS = 1000


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_rows(names: Sequence[str], rows: Iterable[Row], output: Format) -> None:
    {Format.TABLE: _table, Format.CSV: _csv, Format.JSON: _json}[output](names, rows)


def print_records(
    names: Sequence[str], records: Iterable[Mapping[str, Any]], output: Format
) -> None:
    print_rows(names, ([record.get(name) for name in names] for record in records), output)


def wrapped(text: str, width: int = 80) -> str:
    """Prose for a table's cell. Paths and ids stay whole, so that they can be copied."""
    from textwrap import fill

    lines = text.splitlines()
    return "\n".join(fill(x, width, break_long_words=False, break_on_hyphens=False) for x in lines)


def _table(names: Sequence[str], rows: Iterable[Row]) -> None:
    from tabulate import tabulate

    shown = list(islice(rows, _MOST_TABLE_ROWS + 1))
    is_number = [any(_is_number(row[at]) for row in shown) for at in range(len(names))]
    cells = [
        [inert(_text(cell, precise=False)) for cell in row] for row in shown[:_MOST_TABLE_ROWS]
    ]
    alignment = ["right" if number else "left" for number in is_number] if shown else None
    print(tabulate(cells, list(map(inert, names)), disable_numparse=True, colalign=alignment))
    if len(shown) > _MOST_TABLE_ROWS:
        say(f"These are the first {_MOST_TABLE_ROWS:,} rows. --format csv or json prints them all.")


def _csv(names: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, names))
    writer.writerows([spreadsheet_text(_text(cell, precise=True)) for cell in row] for row in rows)


def _json(names: Sequence[str], rows: Iterable[Row]) -> None:
    import msgspec

    encoder = msgspec.json.Encoder(decimal_format="number", enc_hook=str)
    keys = [f"{n}_{names[:at].count(n)}" if n in names[:at] else n for at, n in enumerate(names)]
    separator = "[\n"
    for row in rows:
        sys.stdout.write(separator + encoder.encode(dict(zip(keys, row, strict=True))).decode())
        separator = ",\n"
    print("[]" if separator == "[\n" else "\n]")


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def _text(cell: object, *, precise: bool) -> str:
    match cell:
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case datetime():
            return cell.isoformat(sep=" ", timespec="milliseconds")
        case float() if not precise:
            return f"{cell:.4g}" if abs(cell) < 1 else f"{round(cell, 3):.15g}"
    return str(cell)


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def report_to_console() -> None:
    # A pipe on Windows would otherwise get a code page that cannot hold most names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("stdm")
    log.setLevel(logging.INFO)
    log.handlers = [_Console()]
    log.propagate = False
