"""Lake files that are missing or unreadable: noticing them, naming them, and seeing them repaired.

A damaged file moves from the manifest's parts to its losses, so deliveries go on landing. Nothing
is built while there is a loss, because the marts would silently lose those rows too.
"""

import logging
from collections import defaultdict
from datetime import date
from itertools import takewhile

import duckdb

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.common.wording import count, some_days
from stdm.home import Home
from stdm.lake.manifest import ASIDE, UNDATED, Loss, Part, Status
from stdm.lake.store import Lake

log = logging.getLogger(__name__)

_MOST_FILES_NAMED = 3


def open_to_read(home: Home) -> Lake:
    """The lake without its damaged files, and with a warning that names them."""
    lake = Lake.open(home)
    check(lake)
    for line in describe(lake).values():
        log.warning("Warning: %s `stdm status` says how to repair it.", line)
    return lake


def check(lake: Lake, *, read_all: bool = False) -> None:
    """Move damaged files to the manifest's losses, and take back the lost ones that are sound.

    A file's size tells that it is missing or cut short. Other damage takes reading it.
    """
    manifest = lake.manifest
    restored = [loss.part for loss in manifest.losses if _is_readable(lake, loss.part)]
    manifest.losses = [loss for loss in manifest.losses if loss.part not in restored]
    is_sound = _is_readable if read_all else _has_its_size
    for part in [part for part in lake.all_parts() if not is_sound(lake, part)]:
        if part.batch:
            manifest.losses.append(Loss(part, len(manifest.batches), manifest.delivery_count))
            _read_again(lake, part)
        else:
            _refuse_its_source(lake, part)
        lake.swap([part], [])
    if restored:
        manifest.parts += restored
        # They missed any erasure since, so the next run searches the whole lake again.
        manifest.forgotten_revision = 0
        manifest.has_checked_times = False


def close_repaired(con: duck.Connection, lake: Lake) -> None:
    """Let go of the losses whose rows have been delivered again."""
    by_day: dict[tuple[str, str], list[Loss]] = defaultdict(list)
    for loss in lake.manifest.losses:
        by_day[loss.part.table, loss.part.day].append(loss)
    for (table, day), losses in by_day.items():
        missing = sum(loss.part.rows for loss in losses) - _rows_back(con, lake, losses)
        if missing <= 0 or all(_was_pulled_again(lake, loss) for loss in losses):
            lake.manifest.losses = [each for each in lake.manifest.losses if each not in losses]
            log.info("Repaired the lake's %s of %s", table, day)


def describe(lake: Lake) -> dict[str, str]:
    """What each table has lost."""
    lines = {}
    for table in dict.fromkeys(loss.part.table for loss in lake.manifest.losses):
        parts = [loss.part for loss in lake.manifest.losses if loss.part.table == table]
        when = some_days(part.day for part in parts)
        files = [f"lake/{part.path}" for part in parts]
        if len(files) > _MOST_FILES_NAMED:
            files[_MOST_FILES_NAMED:] = [f"and {len(files) - _MOST_FILES_NAMED:,} more"]
        rows = count(sum(part.rows for part in parts), "row")
        lines[table] = (
            f"The lake has lost {rows} of {table} ({when}). Missing or damaged: {', '.join(files)}."
        )
    return lines


def advice(lake: Lake) -> str:
    ways = ["copy each file back from a backup", "give those days' exports to `stdm run`"]
    days = sorted({loss.part.day for loss in lake.manifest.losses} - {UNDATED, ASIDE})
    if days and lake.home.settings.org.is_set_up:
        ways.append(f"use `stdm backfill {days[0]} {days[-1]}`")
    return (
        f"To repair it, {', or '.join(ways)}. If no more of the rows can be had, "
        "`stdm rebuild --accept-loss` goes on without them."
    )


def require_whole(lake: Lake) -> None:
    if lake.manifest.losses:
        raise StdmError("\n".join([*describe(lake).values(), advice(lake)]))


def require_readable(home: Home) -> None:
    """After a query failed: read every file, in case one of them is the cause."""
    # Opened afresh, so that the unfinished work of the caller's lake is not committed.
    lake = Lake.open(home)
    listed = len(lake.all_parts())
    check(lake, read_all=True)
    if len(lake.all_parts()) != listed:
        lake.commit()
    require_whole(lake)


def accept_losses(home: Home) -> None:
    """Go on without the lost rows. The caller holds the home's lock."""
    lake = Lake.open(home)
    check(lake, read_all=True)
    for line in describe(lake).values():
        log.warning("Warning: %s Going on without them.", line)
    lake.manifest.losses = []
    lake.commit()


def _has_its_size(lake: Lake, part: Part) -> bool:
    try:
        return lake.path(part).stat().st_size == part.bytes
    except FileNotFoundError:
        return False


def _is_readable(lake: Lake, part: Part) -> bool:
    if not _has_its_size(lake, part):
        return False
    # A file that we may not open is not damaged, so that error is left to the caller.
    with lake.path(part).open("rb"), duck.connect() as con:
        try:
            con.execute(
                f"select max(hash(columns(*))) from {lake.scan(TABLES[part.table], [part])}"
            )
        except duckdb.OutOfMemoryException:
            raise
        except (duckdb.Error, UnicodeError):
            return False
    return True


def _read_again(lake: Lake, part: Part) -> None:
    """Make the next run read the inbox files and pull the window that the rows may be from."""
    first_day = None if part.day in (UNDATED, ASIDE) else date.fromisoformat(part.day)
    for delivery in lake.deliveries():
        for source in delivery.sources if delivery.status is Status.ADMITTED else ():
            is_too_old = first_day and source.newest and source.newest.date() < first_day
            if source.table == part.table and source.day in (None, part.day) and not is_too_old:
                lake.manifest.inbox.pop(source.origin, None)


def _refuse_its_source(lake: Lake, part: Part) -> None:
    """The rows were never admitted, so their delivery is held until they come again."""
    for delivery in lake.manifest.open_deliveries:
        for source in (source for source in delivery.sources if part in source.parts):
            source.refusal = f"its rows in lake/{part.path} are lost. Deliver it again."
            delivery.status = Status.PENDING


def _rows_back(con: duck.Connection, lake: Lake, losses: list[Loss]) -> int:
    """The rows of the losses' table and day admitted since, but for those too late to be theirs."""
    table, day = TABLES[losses[0].part.table], losses[0].part.day
    since = min(loss.after_batch for loss in losses)
    parts = [
        part
        for part in lake.manifest.parts
        if (part.table, part.day) == (table.name, day) and part.first_batch > since
    ]
    newest = max((loss.part.newest for loss in losses if loss.part.newest), default=None)
    is_later = f"{table.time} > {duck.timestamp(newest)}" if newest else "false"
    rows = lake.scan(table, parts)
    return int(duck.scalar(con, f"select count(*) from {rows} where ({is_later}) is not true"))


def _was_pulled_again(lake: Lake, loss: Loss) -> bool:
    """A pull brings a whole day, though only the last version of each row."""
    return not loss.part.is_traced and any(
        (source.table, source.day) == (loss.part.table, loss.part.day) and not source.refusal
        for delivery in takewhile(lambda each: each.number > loss.after_delivery, lake.deliveries())
        if delivery.status is Status.ADMITTED
        for source in delivery.sources
    )
