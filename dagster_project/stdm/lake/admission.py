"""Moving a delivery's rows from pending into the lake, without the rows already held."""

from msgspec.structs import replace

from stdm.catalog import TABLES, Layer, Table
from stdm.common import duck
from stdm.lake import repeats, schema, superseding
from stdm.lake.manifest import ASIDE, Delivery, Part, Status
from stdm.lake.store import Lake


def admit(con: duck.Connection, lake: Lake, delivery: Delivery) -> None:
    """Nothing is admitted until the caller commits the lake."""
    for source in delivery.sources:
        if source.refusal:
            source.parts = []
    superseding.supersede(con, lake, delivery)
    batch = len(lake.manifest.batches) + 1
    admitted = []
    for table in TABLES.values():
        feeding = _feeding(delivery, table)
        kept = repeats.without_repeats(con, lake, delivery, table, feeding)
        for source, parts in feeding:
            new = [replace(p, first_batch=batch, batch=batch) for old in parts for p in kept[old]]
            source.new_rows = sum(part.rows for part in new if part.day != ASIDE)
            admitted += new
        _clear_mended(con, lake, table, [part for parts in kept.values() for part in parts])
    if admitted:
        lake.new_batch()
        lake.manifest.parts += admitted
    close(lake, delivery, Status.ADMITTED)


def close(lake: Lake, delivery: Delivery, status: Status) -> None:
    """Settle a delivery for good: its files in the inbox are not read again unless they change."""
    for source in delivery.sources:
        if source.origin and not source.is_given_by_path and source.is_current:
            lake.manifest.inbox[source.origin] = source.stamp
    lake.settle(delivery, status)


def _clear_mended(con: duck.Connection, lake: Lake, table: Table, new: list[Part]) -> None:
    """A row set aside is let go once a readable version of it arrives."""
    readable = [part for part in new if part.day != ASIDE]
    aside = [p for p in lake.manifest.parts if p.table == table.name and p.day == ASIDE]
    key = schema.key(table)
    is_mended = f"coalesce({key} in (select {key} from {lake.scan(table, readable)}), false)"
    for part in lake.holding(con, table, aside if readable else [], is_mended):
        rest = f"from {lake.scan(table, [part])} where not {is_mended}"
        lake.swap([part], lake.rewrite(con, [part], rest))


def _feeding(delivery: Delivery, table: Table) -> repeats.Feeding:
    """On a day that a DMO export covers, a DLO export is only evidence for the guard."""
    sources = [source for source in delivery.sources if source.table == table.name]
    dmo_days = {part.day for s in sources if s.layer is not Layer.DLO for part in s.parts}
    return [
        (s, [part for part in s.parts if s.layer is not Layer.DLO or part.day not in dmo_days])
        for s in sources
    ]
