"""Building in a copy of the warehouse, and publishing it. The caller holds the home's lock."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

import msgspec

from stdm.common import atomic, duck
from stdm.common.stored import FORMAT_VERSION
from stdm.home import Home
from stdm.lake.forgetting import Forgotten
from stdm.metrics import headline
from stdm.warehouse import changes, home_models, logs, places, profile, reader
from stdm.warehouse.engine import Engine
from stdm.warehouse.project import NodeResult, Project
from stdm.warehouse.reader import BUILD_TABLE, Build
from stdm.warehouse.scope import UNIT_DAYS, Scope, passes

log = logging.getLogger(__name__)

_BUILD = ("build", "--exclude-resource-type", "unit_test")


@dataclass(frozen=True)
class Draft:
    """A finished dbt build that nobody reads yet."""

    as_of: datetime
    results: list[NodeResult]
    session_count: int
    previous: Build | None
    rebuilt_because: str | None

    @property
    def failures(self) -> list[NodeResult]:
        return [result for result in self.results if result.has_failed]


def build(engine: Engine, as_of: datetime, *, from_nothing: bool = False) -> Draft:
    """Run dbt in the draft file. The caller may add tables to it before publishing."""
    project, lake = engine.project, engine.lake
    previous = reader.published(lake.home)
    reason = "you asked" if from_nothing else reason_to_rebuild(engine, previous)
    base = None if reason else previous
    forgotten = Forgotten.load(lake.home)
    has_forgotten = base is not None and base.forgotten_revision != forgotten.revision
    project.draft.unlink(missing_ok=True)
    if base:
        shutil.copyfile(project.home.warehouse, project.draft)
    engine.begin(base)

    with project.connect() as con:
        relations = home_models.relations(project.manifest)
        home_models.drop(con, set(base.relations if base else ()) - set(relations))
        logs.record(con, lake)
        stale = [_gone_idle(as_of)] if base else []
        stale += [_erased(forgotten)] if has_forgotten else []
        # Only the users' incremental models heed this, and they must forget too.
        command = (*_BUILD, "--full-refresh") if has_forgotten else _BUILD
        con.execute("create temp table recomputed (session_id varchar)")
        for current in passes(lake, base.batch if base else 0):
            scope = Scope(con, lake, current)
            while stale:
                scope.touch(stale.pop())
            scope.open(as_of)
            con.execute(f"insert into recomputed {scope.sessions()}")
            engine.hand_over(con)
            results = project.run(command if current.is_last else (*_BUILD, *home_models.LEFT_OUT))
            if any(result.has_failed for result in results):
                return Draft(as_of, results, 0, previous, reason)
            changes.record(con, project.manifest)
        session_count = duck.scalar(con, "select count(distinct session_id) from recomputed")
        engine.take_back(con)
        con.execute("checkpoint")
    return Draft(as_of, results, session_count, previous, reason)


def publish(engine: Engine, draft: Draft) -> Build:
    """Replace the warehouse with a draft that has no failures."""
    project, previous, record = engine.project, draft.previous, _seal(engine, draft)
    # The last build stays for queries under way, unless it holds someone now forgotten,
    # or is from another release, which may have let more of an error's words out of the lake.
    is_erasing = previous and (
        previous.forgotten_revision != record.forgotten_revision
        or previous.fingerprint.get("models") != record.fingerprint["models"]
    )
    kept = [previous] if previous and not is_erasing and engine.holds(previous) else []
    used = (each.fingerprint.get("warehouse_settings") for each in (previous, record) if each)
    places.remember(project.home, *map(places.in_iceberg, filter(None, used)))
    engine.publish(record)
    atomic.replace(project.draft, project.home.warehouse)
    engine.sweep(kept)
    if is_erasing:
        shutil.rmtree(project.home.sandbox, ignore_errors=True)
        places.warn_of_those_left(project.home)
    left = previous.iceberg_location if previous else ""
    # Trino and pyiceberg may spell one folder's address in two ways.
    if left and urlsplit(left) != urlsplit(record.iceberg_location):
        log.warning(
            "Warning: the marts have left %s, and `stdm forget` no longer reaches it. "
            "Drop the Iceberg tables that are still there, and delete the folder.",
            left,
        )
    return record


@contextmanager
def amending(home: Home) -> Iterator[duck.Connection]:
    """A copy of the warehouse to change without dbt, which then takes its place."""
    # Not the draft: the write-ahead log of a failed build may lie beside that.
    copy = home.scratch / "amended.duckdb"
    shutil.copyfile(home.warehouse, copy)
    with duck.connect(copy) as con:
        yield con
        con.execute("checkpoint")
    atomic.replace(copy, home.warehouse)


def _seal(engine: Engine, draft: Draft) -> Build:
    """Write into the draft what it was built from."""
    project, batches = engine.project, engine.lake.manifest.batches
    with project.connect() as con:
        record = Build(
            draft.as_of,
            len(batches),
            batches[-1] if batches else "",
            Forgotten.load(project.home).revision,
            project.fingerprint(),
            headline.read(con),
            home_models.relations(project.manifest),
            engine.seal(con),
            FORMAT_VERSION,
        )
        stored = duck.literal(msgspec.json.encode(record).decode())
        con.execute(f"create or replace table {BUILD_TABLE} as select {stored} as record")
        con.execute("checkpoint")
    if draft.previous and draft.previous.forgotten_revision != record.forgotten_revision:
        _copy_afresh(project)
    return record


def _gone_idle(as_of: datetime) -> str:
    now = duck.timestamp(as_of)
    return f"select unit_id from fct_sessions where is_ended <> (times_out_at <= {now})"


def _erased(forgotten: Forgotten) -> str:
    digests = duck.text_list(each for listed in forgotten.digests.values() for each in listed)
    return f"select unit_id from {UNIT_DAYS} where md5(unit_id) in (select unnest({digests}))"


def _copy_afresh(project: Project) -> None:
    """A deleted value stays in a DuckDB file's bytes, so erasing takes a new file."""
    used = project.draft.replace(project.draft.with_name("used.duckdb"))
    with project.connect() as con:
        con.execute(f"attach {duck.literal(used)} as used (read_only)")
        con.execute(f"copy from database used to {profile.MARTS}")
        con.execute("checkpoint")
    used.unlink()


def reason_to_rebuild(engine: Engine, previous: Build | None) -> str | None:
    project, lake = engine.project, engine.lake
    if previous is None:
        return "the warehouse could not be read" if lake.home.warehouse.exists() else None
    tokens = ["", *lake.manifest.batches]
    if tokens[previous.batch : previous.batch + 1] != [previous.batch_token]:
        return "the warehouse was built from another lake"
    changed = [
        name.replace("_", " ")
        for name, value in project.fingerprint().items()
        if previous.fingerprint.get(name) != value
    ]
    if changed:
        return f"the {' and '.join(changed)} changed"
    return None if engine.holds(previous) else "the Iceberg tables are not those of the last build"
