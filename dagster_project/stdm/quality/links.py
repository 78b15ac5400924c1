"""Whether ids join up, judged on a sample: shared keys, orphans, and ids in the wrong place."""

from collections.abc import Iterator

from stdm.catalog import TABLES, Kind, Link, Table
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import UNDATED, Part
from stdm.quality import contract, rules
from stdm.quality.lots import SAMPLE_ROWS, Lot, dated, first_lagging_day, sample
from stdm.quality.rules import NEARLY_ALL, Measure

# A parent starts before its child, and a conversation can stay open over a weekend.
_PARENT_DAYS = range(-3, 2)


def measure(lot: Lot) -> Iterator[Measure]:
    if lot.parts and lot.has(lot.table.key):
        yield from _shared_keys(lot)
    lagging = first_lagging_day(lot.lake, lot.delivery)
    settled = sample([part for part in dated(lot.parts) if part.day < lagging])
    parts = settled + sample([part for part in dated(lot.parts) if part.day >= lagging])
    for name in dict.fromkeys(link.column for link in lot.table.links):
        links = [link for link in lot.table.links if link.column == name]
        # Scores and feedback name their parents loosely, and can be made weeks after them.
        is_close = lot.table.is_core or lot.table[name].is_required
        if is_close and lot.has(name) and (keys := _keys(lot, links, parts)):
            parents = [TABLES[link.table] for link in links]
            days = _matches(lot, name, parts, keys)
            yield _orphans(lot, name, parents, [days[day] for day in days if day < lagging])
            lost = {day for day, (odd, rows) in days.items() if odd >= NEARLY_ALL * rows}
            yield from _misplaced(lot, name, parents, [p for p in parts if p.day in lost], keys)


def _shared_keys(lot: Lot) -> Iterator[Measure]:
    """A row may come twice, but one file does not give it two times."""
    table = lot.table
    key, time = schema.clean(table[table.key]), schema.clean(table[table.time])
    days = lot.con.execute(
        f"""select min_day, sum(times - 1), sum(times) from (
            select min(time)::date::varchar as min_day, count(distinct time) as times
            from (
                select _source, {key} as key, {time} as time
                from {lot.scan(sample(lot.parts))} limit {SAMPLE_ROWS}
            )
            where key is not null and time is not null
            group by _source, key
        )
        group by rollup (min_day) having count(*) > 0 order by min_day nulls first"""
    ).fetchall()
    for day, odd_rows, rows in days:
        finding = (
            f"repeats the id of a different row in {odd_rows:,} of {count(rows, 'row')}, so they "
            f"would be merged. It may hold a parent's id. {contract.CHECK_MAPPING}"
        )
        where = f"{lot.name}, on {day}" if day else ""
        yield lot.measure(rules.DISTINCT_KEYS, table.key, odd_rows, rows, finding, where=where)


def _keys(lot: Lot, links: list[Link], children: list[Part]) -> str:
    """A query for the ids of the parents near these rows, or nothing when there are none."""
    near = lot.near(children, _PARENT_DAYS)
    queries = []
    for link in links:
        parent = TABLES[link.table]
        if parts := [part for part in near if part.table == parent.name]:
            undated = [part for part in lot.lake.parts(parent) if part.day == UNDATED]
            target = schema.clean(parent[link.target or parent.key])
            queries.append(f"select hash({target}) from {lot.lake.scan(parent, parts + undated)}")
    return " union all ".join(queries)


def _matches(lot: Lot, name: str, parts: list[Part], keys: str) -> dict[str, tuple[int, int]]:
    """By day, how many of a column's values are none of the keys, and of how many."""
    rows = lot.con.execute(
        f"""select day::varchar, count_if(hash(id) not in ({keys})), count(*)
        from (
            select {schema.event_date(lot.table)} as day, {schema.clean(lot.table[name])} as id
            from {lot.scan(parts)}
        )
        where id is not null group by day"""
    ).fetchall()
    return {day: (odd_rows, total) for day, odd_rows, total in rows}


def _orphans(lot: Lot, name: str, parents: list[Table], days: list[tuple[int, int]]) -> Measure:
    odd_rows, rows = sum(odd for odd, _ in days), sum(total for _, total in days)
    finding = (
        f"matches no {_labels(parents)} in {odd_rows:,} of {count(rows, 'row')} past the "
        "look-back. They are kept until their parents come. Export both tables for the same "
        "days, or check the mapping with `stdm doctor`."
    )
    return lot.measure(rules.PARENTS_FOUND, name, odd_rows, rows, finding)


def _misplaced(
    lot: Lot, name: str, parents: list[Table], lost: list[Part], keys: str
) -> Iterator[Measure]:
    """Parents may be late, unless another column of the same rows names them."""
    for other in lot.columns(Kind.ID) if lost else ():
        is_link_too = any(
            link.column == other.name and TABLES[link.table] in parents for link in lot.table.links
        )
        if not is_link_too:
            days = _matches(lot, other.name, lost, keys).values()
            found, rows = sum(total - odd for odd, total in days), sum(p.rows for p in lost)
            finding = (
                f"looks swapped with {lot.header(other.name)}, which holds an id of "
                f"{_labels(parents)} in {found:,} of {count(rows, 'row')}, so rows could not be "
                "joined to their session. Check their mapping with `stdm doctor`."
            )
            yield lot.measure(rules.COLUMNS_IN_PLACE, name, found, rows, finding)


def _labels(tables: list[Table]) -> str:
    return " or ".join(table.label for table in tables)
