"""Taking out the times that cannot be true, such as 9999-12-31.

Each is judged once, as it lands, so a later rebuild gives the same marts whatever the clock says.
Its cell becomes empty, and the value is kept beside the row, in `_impossible_times`.
"""

import logging
from datetime import UTC, datetime, timedelta

from stdm.catalog import TABLES, Kind, Table
from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.manifest import Part
from stdm.lake.store import Lake

log = logging.getLogger(__name__)

EARLIEST = datetime(2020, 1, 1, tzinfo=UTC)
"""Years before any of these tables existed."""


def latest(now: datetime) -> datetime:
    """A day ahead, as a local clock can be. An `--as-of` in the past makes no later row false."""
    return max(now, datetime.now(UTC)) + timedelta(days=1)


def clear(con: duck.Connection, lake: Lake, now: datetime) -> None:
    """Clear them from the pending files, and once from those that a home of 0.1.0 has admitted."""
    manifest, limit = lake.manifest, latest(now)
    parts = manifest.pending_parts if manifest.has_checked_times else lake.all_parts()
    admitted_rows = 0
    for table in TABLES.values():
        tests = {c.name: _is_impossible(c.name, limit) for c in table.of_kind(Kind.TIME)}
        own = [part for part in parts if part.table == table.name]
        for part in lake.holding(con, table, own, " or ".join(tests.values())):
            cleared = lake.redate(con, part, _without(lake, table, part, tests))
            admitted_rows += sum(each.impossible_rows for each in cleared if each.batch)
    for delivery in lake.deliveries() if admitted_rows else ():
        for source in delivery.sources:
            if source.newest and source.newest > limit:
                source.newest = None
                lake.save_record(delivery)
    if admitted_rows:
        rows = count(admitted_rows, "stored row")
        log.warning("Warning: %s had a time that cannot be true. It is now no time.", rows)
    manifest.has_checked_times = True


def _is_impossible(name: str, limit: datetime) -> str:
    # Salesforce writes the start of the epoch for no time, which is no fault.
    return f"""({name} not between {duck.timestamp(EARLIEST)} and {duck.timestamp(limit)}
        and {name} not between timestamp '1969-12-31' and {schema.EPOCH_YEAR_END})"""


def _without(lake: Lake, table: Table, part: Part, tests: dict[str, str]) -> str:
    times = ", ".join(f"if({test}, null, {name}) as {name}" for name, test in tests.items())
    noted = ", ".join(f"if({test}, '{name}=' || {name}, null)" for name, test in tests.items())
    # With another hash, the row is news if it comes again once its time can be true.
    return f"""
        select * exclude (noted) replace (
            {times},
            coalesce(noted, _impossible_times) as _impossible_times,
            if(noted is null, _hash, hash(_hash, noted)) as _hash
        )
        from (
            select *, nullif(concat_ws(',', {noted}), '') as noted from {lake.scan(table, [part])}
        )"""
