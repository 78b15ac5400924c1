"""Counts of a lot's rows by file, day and type of row, from one pass that reads no payload."""

from collections import Counter
from dataclasses import dataclass

from stdm.catalog import Column, Kind
from stdm.common import duck
from stdm.lake import schema
from stdm.lake.manifest import UNDATED, Part
from stdm.quality import contract
from stdm.quality.lots import Lot, landed
from stdm.quality.rules import PARENT_KEYS

_MINUTE_MS = 60_000
# Zones are from half an hour to 14 hours off. Healthy sessions start seconds after their id.
ZONE_SHIFTS_MS = f"between {25 * _MINUTE_MS} and {15 * 60 * _MINUTE_MS}"

_HAS_ERROR = "error_message <> 'None'"
_OF_STEPS = {
    # A step that gives an error owes no output, and its output owes no status.
    "error_without_output": f"count_if({_HAS_ERROR} and output_bytes is null)",
    "error_without_status": (
        f"count_if({_HAS_ERROR} and output_bytes is not null and payload_status is null)"
    ),
    "with_status": "count(payload_status)",
    "failed": "count_if(payload_status <> 'success')",
    "failed_with_error": "count_if(payload_status <> 'success' and error_bytes is not null)",
    "payload_as_error": "count_if(starts_with(error_message, 'Data with no error message'))",
}


@dataclass(frozen=True)
class Cell:
    source: int
    day: str
    row_type: str
    is_new: bool
    """Its rows' keys are not in the lake yet."""
    counts: Counter[str]


def of_delivery(lot: Lot) -> list[Cell]:
    counts = _fills(lot, lot.columns()) | _times(lot) | _clock(lot)
    for column in lot.columns():
        if due := contract.DUE.get((lot.table.name, column.name)):
            counts[f"due {column.name}"] = due
    return _count(lot, lot.parts, counts, _is_new(lot))


def of_history(lot: Lot) -> list[Cell]:
    return _count(lot, lot.history, _fills(lot, list(lot.table.columns)) | _times(lot), "false")


def _count(lot: Lot, parts: list[Part], counts: dict[str, str], is_new: str) -> list[Cell]:
    if not parts:
        return []
    table, row_type = lot.table, "null"
    if column := contract.ROW_TYPE.get(table.name):
        known = ", ".join(map(duck.literal, contract.VOCABULARY[table.name, column]))
        row_type = f"case when {column} in ({known}) then {column} end"
    rows = lot.con.execute(
        f"""select _source, {schema.event_date(table)}, {row_type}, {is_new},
            {", ".join(counts.values())}
        from {lot.scan(parts)} group by 1, 2, 3, 4"""
    ).fetchall()
    return [
        Cell(
            source,
            str(day or UNDATED),
            kind or "",
            bool(new),
            Counter({name: int(n) for name, n in zip(counts, numbers, strict=True) if n}),
        )
        for source, day, kind, new, *numbers in rows
    ]


def _is_new(lot: Lot) -> str:
    days = {part.day for part in lot.parts}
    # A repeat is on its original's day, unless it has lost its time. Looking on every day costs
    # what history does, so it is not done for a few rows, which could block nothing.
    is_anywhere = sum(p.rows for p in lot.parts if p.day == UNDATED) >= PARENT_KEYS.least_to_block
    held = [p for p in lot.lake.parts(lot.table) if p.day in days or is_anywhere]
    key = f"hash({schema.key(lot.table)})"
    return f"{key} not in (select {key} from {lot.scan(held)})" if held else "true"


def _fills(lot: Lot, columns: list[Column]) -> dict[str, str]:
    counts = {"rows": "count(*)"} | (_OF_STEPS if lot.table.name == "steps" else {})
    for column in columns:
        counts[f"filled {column.name}"] = f"count_if({schema.is_filled(column)})"
        if column.is_required and (column.kind is Kind.ID or column.name == "error"):
            # NOT_SET shows that the column is still fed. A null does not.
            counts[f"written {column.name}"] = f'count("{column.name}")'
    return counts


def _times(lot: Lot) -> dict[str, str]:
    table = lot.table
    ms = f"epoch_ms({schema.clean(table[table.time])})"
    counts = {
        "with_ms": f"count_if({ms} % 1000 <> 0)",
        "without_ms": f"count_if({ms} % 1000 = 0 and {ms} % {_MINUTE_MS} <> 0)",
    }
    if "started_at" in table and "ended_at" in table:
        counts["backwards"] = f"count_if(({schema.clean(table['ended_at'])}) < started_at)"
    return counts


def _clock(lot: Lot) -> dict[str, str]:
    """Compares each row's time with the one in its session's id."""
    table = lot.table
    is_sessions = table.key == "session_id"
    has_sessions = any(s.table == "sessions" and s.rows for s in landed(lot.delivery))
    if not lot.has("session_id") or (has_sessions and not is_sessions):
        return {}
    ahead = f"(epoch_ms({schema.clean(table[table.time])}) - {schema.session_made_ms(table)})"
    # Any other row can come hours into its session, but never before it.
    is_shifted = f"abs({ahead}) {ZONE_SHIFTS_MS}" if is_sessions else f"-{ahead} {ZONE_SHIFTS_MS}"
    return {
        "clocked": f"count({ahead})",
        "shifted": f"count_if({is_shifted})",
        "shift_ms": f"sum(if({is_shifted}, {ahead}, 0))",
    }
