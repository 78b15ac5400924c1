"""Landing files as a delivery: the paths that a user gave, or what is new in the inbox."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import duckdb

from stdm.catalog.recognise import table_named
from stdm.common import duck
from stdm.ingest import inbox, landing, refusals
from stdm.lake.manifest import Delivery, Source
from stdm.lake.store import Lake
from stdm.sources import files
from stdm.sources.extract import MAX_ROW_BYTES, NotOursError, UnreadableError
from stdm.sources.files import discovery, unpacking
from stdm.sources.files.discovery import InputFile
from stdm.sources.traces.spool import Spool

# The Parquet reader raises the base class. Its other subclasses are the machine's faults, or ours.
_FAULTS_OF_A_FILE = (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.Error)


def land_paths(
    lake: Lake, paths: Sequence[Path], now: datetime, *, overwrites: bool = False
) -> list[Delivery]:
    found = [InputFile.at(p, str(p)) for p in discovery.find(paths, leave_out=lake.home.own_paths)]
    left = set(inbox.unfinished(lake.home, found))
    deliveries = _land_whole(lake, [file for file in found if file not in left], now)
    for delivery in deliveries:
        delivery.overwrites = overwrites
    return deliveries


def land_inbox(lake: Lake, now: datetime) -> list[Delivery]:
    """Files that were held together come again together, so that they hold up no others."""
    waiting = {file.name: file for file in inbox.new_files(lake)}
    left = set(inbox.unfinished(lake.home, list(waiting.values())))
    groups: list[list[InputFile]] = []
    for held in reversed(lake.manifest.held):
        origins = dict.fromkeys(s.origin for s in held.sources if s.is_current)
        group = [waiting.pop(origin) for origin in origins if origin in waiting]
        if left.isdisjoint(group):
            groups.insert(0, group)
    groups.append([file for file in waiting.values() if file not in left])
    return [delivery for group in groups if group for delivery in _land_whole(lake, group, now)]


def _land_whole(lake: Lake, given: list[InputFile], now: datetime) -> list[Delivery]:
    """No delivery, if an inbox file changed while it was read."""
    before = inbox.stamps(lake.home, given)
    sources = _land(lake, given)
    if growing := inbox.changed_since(before):
        inbox.tell_of_leaving(growing, len(given) - len(growing))
        return []
    return [lake.open_delivery(sources, now)]


def _land(lake: Lake, given: list[InputFile]) -> list[Source]:
    _note_settings(lake)
    # Numbering rows keeps DuckDB to one thread a file, so files are read side by side.
    workers = lake.home.bulk_config()["threads"]
    with (
        landing.connect(lake) as con,
        tempfile.TemporaryDirectory(dir=lake.home.scratch, ignore_cleanup_errors=True) as folder,
        ThreadPoolExecutor(workers) as pool,
    ):
        scratch = Path(folder)
        inbox_path = lake.home.inbox.as_posix()
        # A thread pays for itself on an archive, but not on each of thousands of small files.
        archives = {
            file: pool.submit(_unpack, file, inbox_path, scratch)
            for file in given
            if unpacking.is_packed(file)
        }
        unpacked = (
            archives[file].result() if file in archives else _unpack(file, inbox_path, scratch)
            for file in given
        )
        members = [member for group in unpacked for member in group]
        _number(lake, [source for _, source in members])
        jobs, traced = [], []
        with Spool(scratch) as spool:
            for file, source in members:
                if source.refusal or source.skipped:
                    continue
                with _noting_failure(source):
                    if spool.add(file):
                        traced.append(source)
                    else:
                        jobs.append((file, source))
        tables = landing.land_traces(con, lake, spool, traced)
        jobs.sort(key=lambda job: -job[0].path.stat().st_size)
        list(pool.map(lambda job: _land_file(con, lake, job[0], job[1], scratch), jobs))
        packed = {_origin(file, inbox_path): file.path for file in archives}
        refusals.note_evidence(con, lake, members, packed, scratch)
    return [*(source for _, source in members), *tables]


def _note_settings(lake: Lake) -> None:
    manifest, settings = lake.manifest, lake.home.settings.input
    if manifest.input_settings not in (None, settings):
        manifest.input_changed_after = manifest.source_count
    manifest.input_settings = settings


def _number(lake: Lake, sources: list[Source]) -> None:
    """A held or lost file that comes again unchanged keeps its place before later corrections."""
    held = (source for delivery in lake.manifest.open_deliveries for source in delivery.sources)
    earlier = [source for source in held if source.is_in_inbox]
    if lake.manifest.losses:
        earlier += (source for delivery in lake.deliveries() for source in delivery.sources)
    numbers = {(s.origin, s.name, s.stamp): s.number for s in earlier}
    for s in sources:
        s.number = numbers.get((s.origin, s.name, s.stamp)) or lake.new_source_number()


def _origin(file: InputFile, inbox_path: str) -> str:
    origin = file.path.absolute().as_posix().encode(errors="replace").decode()
    return f"inbox{origin[len(inbox_path) :]}" if origin.startswith(f"{inbox_path}/") else origin


def _unpack(file: InputFile, inbox_path: str, scratch: Path) -> list[tuple[InputFile, Source]]:
    whole = Source(file.name, _origin(file, inbox_path))
    whole.stamp = inbox.seal(file.path) if whole.is_in_inbox else inbox.stamp(file.path)
    with _noting_failure(whole):
        if members := unpacking.unpack(file, scratch):
            return [(member, Source(member.name, whole.origin, whole.stamp)) for member in members]
        raise NotOursError("nothing in it")
    return [(file, whole)]


def _land_file(
    con: duck.Connection, lake: Lake, file: InputFile, source: Source, scratch: Path
) -> None:
    with con.cursor() as cursor, _noting_failure(source):
        landing.land(cursor, lake, files.read(cursor, file, scratch), source)


@contextmanager
def _noting_failure(source: Source) -> Iterator[None]:
    try:
        yield
    except NotOursError as error:
        source.skipped = str(error)
    except UnreadableError as error:
        source.refusal = str(error)
    except UnicodeError:
        source.refusal = (
            "it was cut short inside a character, or is not all UTF-8, UTF-16 or Windows-1252. "
            "Export it again as UTF-8."
        )
    except duckdb.Error as error:
        if type(error) not in _FAULTS_OF_A_FILE:
            raise
        # DuckDB's own message can quote a row.
        source.refusal = (
            f"it is damaged, or has a row past the limit of {MAX_ROW_BYTES // 10**6} MB. "
            "Export it again."
        )
    if source.refusal and not source.table and (named := table_named(source.name)):
        source.table = named.name
