"""Every measure of a delivery's own rows."""

from collections.abc import Iterator

from stdm.common import duck
from stdm.lake.manifest import Delivery
from stdm.lake.store import Lake
from stdm.quality import (
    blanks,
    failures,
    links,
    one_org,
    profile,
    reconcile,
    structure,
    times,
    values,
    vocabulary,
)
from stdm.quality.lots import Lot, lots
from stdm.quality.rules import Measure, gravest
from stdm.quality.stretches import stretches


def survey(con: duck.Connection, lake: Lake, delivery: Delivery) -> list[Measure]:
    found = lots(con, lake, delivery)
    return [
        *structure.readable_files(delivery),
        *one_org.measure(con, lake, delivery),
        *times.impossible(con, lake, delivery),
        *gravest(measure for lot in found for measure in _of_lot(lot)),
        *reconcile.measure(delivery, found),
    ]


def _of_lot(lot: Lot) -> Iterator[Measure]:
    yield from structure.required_columns(lot)
    yield from structure.readable_values(lot)
    yield structure.whole_cells(lot)
    if not lot.parts:
        return
    cells, history = profile.of_delivery(lot), profile.of_history(lot)
    yield from structure.optional_columns(lot, cells, history)
    yield from failures.output_in_input(lot, cells)
    before = values.pooled(values.seen_by_day(lot, lot.history))
    yield from values.measure(lot, before)
    yield from vocabulary.measure(lot, before)
    yield from links.measure(lot)
    yield from times.against_turns(lot)
    for stretch in stretches(lot, cells, history):
        for family in (blanks, failures, times):
            yield from family.measure(lot, stretch)
