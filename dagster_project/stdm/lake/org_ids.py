"""The orgs that rows say they come from."""

from collections import Counter
from collections.abc import Iterable

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.lake import schema
from stdm.lake.manifest import Part
from stdm.lake.store import Lake


def rows_by_org(
    con: duck.Connection, lake: Lake, parts: Iterable[Part]
) -> Counter[tuple[str, int]]:
    """Row counts by 15-character org id and source number. Rows that name no org are left out."""
    counts: Counter[tuple[str, int]] = Counter()
    by_table: dict[str, list[Part]] = {}
    for part in parts:
        if "org_id" in TABLES[part.table]:
            by_table.setdefault(part.table, []).append(part)
    for name, own in by_table.items():
        table = TABLES[name]
        query = f"""
            select left({schema.clean(table["org_id"])}, 15) as org, _source, n
            from (select org_id, _source, count(*) as n from {lake.scan(table, own)} group by all)
            where regexp_full_match(org, '00D[[:alnum:]]{{12}}')"""
        for org, source, rows in con.execute(query).fetchall():
            counts[org, source] += rows
    return counts


def orgs_in(con: duck.Connection, lake: Lake, parts: Iterable[Part]) -> set[str]:
    return {org for org, _ in rows_by_org(con, lake, parts)}
