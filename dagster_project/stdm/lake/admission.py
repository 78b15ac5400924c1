"""Moving a delivery's rows from pending into the lake, without the rows already held."""

from pathlib import PurePath

from msgspec.structs import replace

from stdm import duck
from stdm.catalog import TABLES, Layer, Table
from stdm.lake import schema, superseding
from stdm.lake.manifest import ASIDE, Delivery, Part, Source, Status
from stdm.lake.store import Lake


def admit(con: duck.Connection, lake: Lake, delivery: Delivery) -> None:
    """Nothing is admitted until the caller commits the lake."""
    superseding.supersede(con, lake, delivery)
    batch = len(lake.manifest.batches) + 1
    admitted = []
    for table in TABLES.values():
        feeding = _feeding(delivery, table)
        incoming = [part for _, parts in feeding for part in parts]
        kept = _without_repeats(con, lake, table, incoming)
        for source, parts in feeding:
            new = [replace(p, first_batch=batch, batch=batch) for old in parts for p in kept[old]]
            source.new_rows = sum(part.rows for part in new if part.day != ASIDE)
            admitted += new
        _clear_mended(con, lake, table, [part for old in incoming for part in kept[old]])
    if admitted:
        lake.new_batch()
        lake.manifest.parts += admitted
    close(lake, delivery, Status.ADMITTED)


def close(lake: Lake, delivery: Delivery, status: Status) -> None:
    """Settle a delivery for good: its files in the inbox are not read again unless they change."""
    for source in delivery.sources:
        if source.origin and not PurePath(source.origin).is_absolute():
            lake.manifest.inbox[source.origin] = source.stamp
    lake.settle(delivery, status)


def retire_replaced(con: duck.Connection, lake: Lake, newer: list[Delivery]) -> list[Delivery]:
    """Close each older held delivery that has nothing left to offer."""
    oldest = min((delivery.number for delivery in newer), default=lake.manifest.delivery_count + 1)
    came_again = [source for delivery in newer for source in delivery.sources]
    replaced = [
        held
        for held in lake.manifest.open_deliveries
        if held.status is Status.HELD
        and held.number < oldest
        and all(_is_replaced(con, lake, source, came_again) for source in held.sources)
    ]
    for held in replaced:
        lake.settle(held, Status.REPLACED)
    return replaced


def _is_replaced(con: duck.Connection, lake: Lake, source: Source, newer: list[Source]) -> bool:
    stamps = {other.stamp for other in newer if other.origin == source.origin}
    if source.stamp and source.stamp in stamps:
        return True
    if not source.parts or source.table is None:
        is_gone = not (lake.home.root / source.origin).exists()
        came_mended = any(other.table == source.table and not other.refusal for other in newer)
        return not source.refusal or bool(stamps) or is_gone or came_mended
    # The same name can be tomorrow's export, so only the rows themselves can tell.
    table = TABLES[source.table]
    held = lake.scan(table, [part for part in source.parts if part.day != ASIDE])
    waiting = [part for other in newer if other.table == table.name for part in other.parts]
    elsewhere = lake.scan(table, lake.parts(table) + waiting)
    key = schema.key(table)
    only_held = f"select {key} from {held} where _key is null except select {key} from {elsewhere}"
    return not duck.scalar(con, f"select true from ({only_held}) limit 1")


def _clear_mended(con: duck.Connection, lake: Lake, table: Table, new: list[Part]) -> None:
    """A row set aside is let go once a readable version of it arrives."""
    readable = [part for part in new if part.day != ASIDE]
    aside = [p for p in lake.manifest.parts if p.table == table.name and p.day == ASIDE]
    key = schema.key(table)
    is_mended = f"coalesce({key} in (select {key} from {lake.scan(table, readable)}), false)"
    for part in lake.holding(con, table, aside if readable else [], is_mended):
        rest = f"from {lake.scan(table, [part])} where not {is_mended}"
        lake.swap([part], lake.rewrite(con, [part], rest))


def _feeding(delivery: Delivery, table: Table) -> list[tuple[Source, list[Part]]]:
    """On a day that a DMO export covers, a DLO export is only evidence for the guard."""
    sources = [source for source in delivery.sources if source.table == table.name]
    dmo_days = {part.day for s in sources if s.layer is not Layer.DLO for part in s.parts}
    return [
        (s, [part for part in s.parts if s.layer is not Layer.DLO or part.day not in dmo_days])
        for s in sources
    ]


def _without_repeats(
    con: duck.Connection, lake: Lake, table: Table, incoming: list[Part]
) -> dict[Part, list[Part]]:
    """What is left of each incoming file once rows equal to their key's last version are gone."""
    kept = {part: [part] for part in incoming}
    days = {part.day for part in incoming}
    held = [part for part in lake.manifest.parts if part.table == table.name]
    same_days = [part for part in held if part.day in days]
    if not same_days:
        return kept
    # A repeat is on its original's day. A later version may be on any, but in a later batch.
    since = min(part.first_batch for part in same_days)
    candidates = lake.scan(table, [part for part in held if part.batch >= since])
    rows = lake.scan(table, incoming, with_path=True)
    key = f"hash({schema.key(table)})"
    con.execute(
        f"""create or replace temp table repeats as
        with
        arriving as (select {key} as key, _hash, _path, _row from {rows}),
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
            from {candidates} where {key} in (select key from settled) group by all
        )
        select _path, _row from arriving
        semi join (from settled intersect from latest) as unchanged using (key, _hash)"""
    )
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
