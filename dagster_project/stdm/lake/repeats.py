"""Leaving out the arriving rows that are no news: unchanged ones, and those since corrected."""

from collections import Counter

from stdm.catalog import Table
from stdm.common import duck
from stdm.lake import merging, schema
from stdm.lake.manifest import ASIDE, UNDATED, Delivery, Part, Source
from stdm.lake.store import Lake

Feeding = list[tuple[Source, list[Part]]]
"""A delivery's sources of one table, each with the files that it offers the lake."""


def without_repeats(
    con: duck.Connection, lake: Lake, delivery: Delivery, table: Table, feeding: Feeding
) -> dict[Part, list[Part]]:
    """What is left of each offered file. Sets each source's `outdated_rows`."""
    incoming = [part for _, parts in feeding for part in parts]
    kept = {part: [part] for part in incoming}
    if not incoming:
        return kept
    con.execute("create or replace temp table repeats (_path varchar, _row bigint)")
    # A pull tells what the org holds now, so it is never outdated.
    if not delivery.overwrites and all(source.day is None for source, _ in feeding):
        outdated = _find_outdated(con, lake, table, feeding)
        for source, _ in feeding:
            source.outdated_rows += outdated.get(source.number, 0)
    _find_unchanged(con, lake, table, incoming)

    counts = dict(con.execute("select _path, count(*) from repeats group by all").fetchall())
    for part in incoming:
        path = str(lake.path(part))
        if counts.get(path) == part.rows:
            kept[part] = []
        elif path in counts:
            repeated = f"select _row from repeats where _path = {duck.literal(path)}"
            query = f"from {lake.scan(table, [part])} where _row not in ({repeated})"
            kept[part] = lake.rewrite(con, [part], query)
    return kept


def _since(stored: list[Part], originals: list[Part]) -> list[Part]:
    """A repeat is on its original's day. A later version may be on any, but in a later batch."""
    if not originals:
        return []
    first = min(part.first_batch for part in originals)
    return [part for part in stored if part.batch >= first]


def _find_unchanged(con: duck.Connection, lake: Lake, table: Table, incoming: list[Part]) -> None:
    """Add the rows that equal their key's last version to `repeats`."""
    days = {part.day for part in incoming}
    stored = [part for part in lake.manifest.parts if part.table == table.name]
    same_days = [part for part in stored if part.day in days]
    if not same_days:
        return
    key = f"hash({schema.key(table)})"
    con.execute(
        f"""insert into repeats
        with
        arriving as (
            select {key} as key, _hash, _path, _row
            from {lake.scan(table, incoming, with_path=True)} anti join repeats using (_path, _row)
        ),
        settled as (
            select key, min(_hash) as _hash from arriving
            where key in (
                select {key} from {lake.scan(table, same_days)}
                where _hash in (select _hash from arriving)
            )
            group by key having min(_hash) = max(_hash)
        ),
        latest as (
            select {key} as key, arg_max(_hash, {schema.LANDED_ORDER}) as _hash
            from {lake.scan(table, _since(stored, same_days))}
            where {key} in (select key from settled) group by all
        )
        select _path, _row from arriving
        semi join (from settled intersect from latest) as unchanged using (key, _hash)"""
    )


def _find_outdated(
    con: duck.Connection, lake: Lake, table: Table, feeding: Feeding
) -> dict[int, int]:
    """Add the rows that repeat a corrected version to `repeats`, and count them by source.

    A row repeats a version if it has no value that the version lacks, so an old export is known in
    any format and with any of its columns. Traces come whole, so `superseding` judges them.
    """
    incoming = [p for _, parts in feeding for p in parts if p.day != ASIDE and not p.is_traced]
    stored = [part for part in lake.parts(table) if not part.is_traced]
    days = Counter(part.day for part in incoming)
    is_timeless = UNDATED in days and any(table.time not in s.headers for s, _ in feeding)
    originals = [part for part in stored if part.day in days or is_timeless]
    if not originals and max(days.values(), default=0) < 2:
        return {}
    # A held correction counts too, or a repeat would outrank it once it is accepted.
    held = [
        part
        for delivery in lake.manifest.held
        for part in delivery.parts
        if part.table == table.name and part.day != ASIDE
    ]
    places = {"arriving": incoming, "stored": _since(stored, originals), "held": held}
    if not _gather_versions(con, lake, table, places):
        return {}
    _pair_versions(con, table, lake.manifest.input_changed_after)
    con.execute("insert into repeats select _path, _row from outdated")
    # Only a correction that still stands is worth telling of.
    return dict(
        con.execute(
            """select source, count(*) from (
                select source from pairs
                semi join outdated on pairs.position = outdated.position
                anti join outdated as dropped on other_position = dropped.position
                where other_place <> 'held'
                group by source, pairs.position
                having max(other_position) filter (conflicts)
                    > max(other_position) filter (repeats)
            ) group by source"""
        ).fetchall()
    )


def _gather_versions(
    con: duck.Connection, lake: Lake, table: Table, places: dict[str, list[Part]]
) -> bool:
    """Make `versions` hold those of each arriving key that has a history. Few keys have one."""
    key = schema.key(table)

    def everywhere(columns: str, condition: str) -> str:
        return " union all ".join(
            f"select '{place}' as place, {columns} "
            f"from {lake.scan(table, parts, with_path=True)} where {condition}"
            for place, parts in places.items()
        )

    is_arriving = f"hash({key}) in (select hash({key}) from {lake.scan(table, places['arriving'])})"
    con.execute(
        f"""create or replace temp table corrected as
        select key from ({everywhere(f"hash({key}) as key, _source, _hash", is_arriving)})
        group by key
        having count(*) > 2 and min(_source) < max(_source) and min(_hash) < max(_hash)"""
    )
    if not duck.scalar(con, "select count(*) from corrected"):
        return False
    columns = f"""{key} as key, _source, _path, _row, _hash, {schema.LANDED_ORDER} as position
        {merging.comparable(table, merging.compared(table))}"""
    rows = everywhere(columns, f"hash({key}) in (from corrected)")
    con.execute(f"create or replace temp view versions as {rows}")
    return True


def _pair_versions(con: duck.Connection, table: Table, input_changed_after: int) -> None:
    """Compare each arriving row with earlier ones, in `pairs`, and list the `outdated`."""
    columns = merging.compared(table)
    same = {column: merging.is_same(column, "new", "other") for column in columns}
    repeats = " and ".join(f'(new."{c.name}" is null or {same[c]})' for c in columns)
    conflicts = " or ".join(f"not {same[column]}" for column in columns)
    con.execute(
        f"""create or replace temp table pairs as
        with known as materialized (from versions)
        select
            new._source as source, new._path, new._row, new.position,
            other.position as other_position, other.place as other_place,
            other._source > {input_changed_after} as is_read_alike,
            other.place <> 'held' and (new._hash = other._hash or {repeats}) as repeats,
            new._hash <> other._hash and ({conflicts}) as conflicts
        from known as new
        inner join known as other on new.key = other.key and new._source > other._source
        where new.place = 'arriving';

        create or replace temp table outdated as
        select _path, _row, position from pairs
        group by all
        having max(other_position) filter (conflicts) > if(
            -- What was read under other [input] settings is there to be read again.
            bool_or(conflicts and not is_read_alike),
            min(other_position) filter (repeats and is_read_alike),
            min(other_position) filter (repeats)
        )"""
    )
