"""Rewrites that change no row's meaning: compaction, dropping old text, a new extraction."""

from collections import defaultdict
from datetime import date, timedelta

from msgspec.structs import replace

from stdm.catalog import TABLES, Kind
from stdm.common import duck
from stdm.lake import extraction, schema
from stdm.lake.manifest import ASIDE, UNDATED, Part
from stdm.lake.store import Lake

_SMALL_BYTES = 16_000_000
_WORTH_COMPACTING = 4


def compact(con: duck.Connection, lake: Lake) -> int:
    """Join each day's small files, and return how many were joined.

    Call it only when the warehouse holds every batch: a joined file counts as its last batch's.
    """
    groups = defaultdict(list)
    for part in lake.manifest.parts:
        if part.bytes < _SMALL_BYTES:
            kind = part.has_text, part.extraction, part.promoted, part.is_traced
            groups[part.table, part.day, kind].append(part)
    crowded = [parts for parts in groups.values() if len(parts) >= _WORTH_COMPACTING]
    for parts in crowded:
        rows = lake.scan(TABLES[parts[0].table], parts)
        lake.swap(parts, lake.rewrite(con, parts, f"from {rows}"))
    return sum(map(len, crowded))


def drop_old_text(con: duck.Connection, lake: Lake, today: date, keep_days: int) -> int:
    """Blank the text of old days, and return the number of rows that lost theirs."""
    cutoff = today - timedelta(days=keep_days)
    old = [part for part in lake.all_parts() if part.has_text and _age_from(part) < cutoff]
    for part in old:
        table = TABLES[part.table]
        texts = {column.name for column in table.of_kind(Kind.TEXT)} | {"_bad_value"}
        # Unknown columns go too: any of them may be text.
        columns = ", ".join(
            f'null::varchar as "{name}"' if name in texts else f'"{name}"'
            for name in schema.types(table)
        )
        written = lake.rewrite(con, [part], f"select {columns} from {lake.scan(table, [part])}")
        lake.swap([part], [replace(new, has_text=False) for new in written])
    return sum(part.rows for part in old)


def extract_again(con: duck.Connection, lake: Lake) -> None:
    """Derive the text-free columns anew where they are out of date, as far as the text allows."""
    version, promoted = extraction.VERSION, lake.home.settings.promoted_variables
    for part in lake.all_parts():
        table = TABLES[part.table]
        taken = promoted if part.has_text else part.promoted
        if derived := stale_columns(lake, part):
            query = f"select * replace ({', '.join(derived)}) from {lake.scan(table, [part])}"
            written = lake.rewrite(con, [part], query)
            lake.swap([part], [replace(new, extraction=version, promoted=taken) for new in written])


def stale_columns(lake: Lake, part: Part) -> list[str]:
    """SQL for each of a file's derived columns, if they are out of date."""
    table, promoted = TABLES[part.table], lake.home.settings.promoted_variables
    takes_variables = part.has_text and "promoted_variables" in schema.types(table)
    if part.extraction >= extraction.VERSION and (not takes_variables or part.promoted == promoted):
        return []
    return [
        f"{sql} as {column.name}"
        for column in extraction.derived(table)
        if (sql := column.sql if part.has_text else column.without_text)
    ]


def _age_from(part: Part) -> date:
    return part.landed_on if part.day in (UNDATED, ASIDE) else date.fromisoformat(part.day)
