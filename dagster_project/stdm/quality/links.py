"""Whether ids join up, judged on a sample: shared keys, orphans, and ids in the wrong place."""

from collections.abc import Iterator

from stdm.catalog import TABLES, Kind, Link, Table
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import UNDATED, Part
from stdm.quality import rules
from stdm.quality.groups import SAMPLE_ROWS, SourceGroup, dated, first_lagging_day, sample
from stdm.quality.rules import NEARLY_ALL, Measure

# A parent starts before its child, and a conversation can stay open over a weekend.
_PARENT_DAYS = range(-3, 2)


def measure(group: SourceGroup) -> Iterator[Measure]:
    if group.parts and group.has(group.table.key):
        yield from _shared_keys(group)
    lagging = first_lagging_day(group.lake, group.delivery)
    settled = sample([part for part in dated(group.parts) if part.day < lagging])
    parts = settled + sample([part for part in dated(group.parts) if part.day >= lagging])
    for name in dict.fromkeys(link.column for link in group.table.links):
        links = [link for link in group.table.links if link.column == name]
        # Scores and feedback name their parents loosely, and can be made weeks after them.
        is_close = group.table.is_core or group.table[name].is_required
        if is_close and group.has(name) and (keys := _keys(group, links, parts)):
            parents = [TABLES[link.table] for link in links]
            days = _matches(group, name, parts, keys)
            yield _orphans(group, name, parents, [days[day] for day in days if day < lagging])
            lost = {day for day, (odd, rows) in days.items() if odd >= NEARLY_ALL * rows}
            yield from _misplaced(group, name, parents, [p for p in parts if p.day in lost], keys)


def _shared_keys(group: SourceGroup) -> Iterator[Measure]:
    """A row may come twice, but one file does not give it two times."""
    table = group.table
    key, time = schema.clean(table[table.key]), schema.clean(table[table.time])
    days = group.con.execute(
        f"""select min_day, sum(times - 1), sum(times) from (
            select min(time)::date::varchar as min_day, count(distinct time) as times
            from (
                select _source, {key} as key, {time} as time
                from {group.scan(sample(group.parts))} limit {SAMPLE_ROWS}
            )
            where key is not null and time is not null
            group by _source, key
        )
        group by rollup (min_day) having count(*) > 0 order by min_day nulls first"""
    ).fetchall()
    for day, odd_rows, rows in days:
        finding = (
            f"repeats the id of a different row in {odd_rows:,} of {count(rows, 'row')}, so they "
            f"would be merged. It may hold a parent's id. {group.check_mapping}"
        )
        where = f"{group.name}, on {day}" if day else ""
        yield group.measure(rules.DISTINCT_KEYS, table.key, odd_rows, rows, finding, where=where)


def _keys(group: SourceGroup, links: list[Link], children: list[Part]) -> str:
    """A query for the ids of the parents near these rows, or nothing when there are none."""
    near = group.near(children, _PARENT_DAYS)
    queries = []
    for link in links:
        parent = TABLES[link.table]
        if parts := [part for part in near if part.table == parent.name]:
            undated = [part for part in group.lake.parts(parent) if part.day == UNDATED]
            target = schema.clean(parent[link.target or parent.key])
            queries.append(f"select hash({target}) from {group.lake.scan(parent, parts + undated)}")
    return " union all ".join(queries)


def _matches(
    group: SourceGroup, name: str, parts: list[Part], keys: str
) -> dict[str, tuple[int, int]]:
    """By day, how many of a column's values are none of the keys, and of how many."""
    rows = group.con.execute(
        f"""select day::varchar, count_if(hash(id) not in ({keys})), count(*)
        from (
            select {schema.event_date(group.table)} as day, {schema.clean(group.table[name])} as id
            from {group.scan(parts)}
        )
        where id is not null group by day"""
    ).fetchall()
    return {day: (odd_rows, total) for day, odd_rows, total in rows}


def _orphans(
    group: SourceGroup, name: str, parents: list[Table], days: list[tuple[int, int]]
) -> Measure:
    odd_rows, rows = sum(odd for odd, _ in days), sum(total for _, total in days)
    finding = (
        f"matches no {_labels(parents)} in {odd_rows:,} of {count(rows, 'row')} past the "
        "look-back. They are kept until their parents come. Export both tables for the same "
        f"days, or check the mapping {group.where_to_check}."
    )
    return group.measure(rules.PARENTS_FOUND, name, odd_rows, rows, finding)


def _misplaced(
    group: SourceGroup, name: str, parents: list[Table], lost: list[Part], keys: str
) -> Iterator[Measure]:
    """Parents may be late, unless another column of the same rows names them."""
    for other in group.columns(Kind.ID) if lost else ():
        is_link_too = any(
            link.column == other.name and TABLES[link.table] in parents
            for link in group.table.links
        )
        if not is_link_too:
            days = _matches(group, other.name, lost, keys).values()
            found, rows = sum(total - odd for odd, total in days), sum(p.rows for p in lost)
            finding = (
                f"looks swapped with {group.header(other.name)}, which holds an id of "
                f"{_labels(parents)} in {found:,} of {count(rows, 'row')}, so rows could not be "
                f"joined to their session. Check their mapping {group.where_to_check}."
            )
            yield group.measure(rules.COLUMNS_IN_PLACE, name, found, rows, finding)


def _labels(tables: list[Table]) -> str:
    return " or ".join(table.label for table in tables)
