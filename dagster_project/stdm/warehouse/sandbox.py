"""The sandbox: an ordinary dbt project on DuckDB, with a copy of the lake's text-free columns.

Its profile names only its own files, so no command in it can reach what a run has published.
"""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import yaml
from filelock import FileLock, Timeout

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.dbt_files import DIRECTORY
from stdm.common.errors import StdmError, UsageError
from stdm.home import Home
from stdm.lake import damage, upkeep
from stdm.lake.store import Lake
from stdm.metrics import Period
from stdm.warehouse import home_models, logs, profile, reader
from stdm.warehouse.project import Project
from stdm.warehouse.routing import DATABASE, SOURCES
from stdm.warehouse.scope import UNIT_DAYS, Pass, Scope

log = logging.getLogger(__name__)

_DBT = (sys.executable, "-P", "-c", "from dbt.cli.main import cli; cli(prog_name='stdm dbt')")
_BUILD_ALL = ("build", "--quiet", "--resource-type", "model", "seed")
_NEED_TABLES = {
    *("build", "run", "test", "show", "compile", "generate"),
    *("seed", "retry", "run-operation", "debug"),
}
_FIXED_OPTIONS = {"--host", "--project-dir", "--profiles-dir", "--target-path", "--log-path"}
# What a user has set for their other dbt projects must not lead out of the sandbox.
_FIXED_VARIABLES = re.compile(r"DBT_(ENGINE_)?(HOST|PROFILE|TARGET|\w+_(DIR|PATH))")


def run(home: Home, arguments: list[str], days: Period | None) -> int:
    """Run a dbt command, and give its exit status. `docs serve` replaces this process."""
    if fixed := _FIXED_OPTIONS.intersection(each.partition("=")[0] for each in arguments):
        raise UsageError(
            f"Leave out {min(fixed)}: stdm dbt works only in {home.sandbox}, "
            "and serves only to this machine."
        )
    words = set() if {"--help", "-h"} & set(arguments) else set(arguments)
    if {"docs", "serve"} <= words:
        has_docs = (home.sandbox / "target" / "catalog.json").exists()
        if not has_docs and (status := run(home, ["docs", "generate"], days)):
            return status
        os.chdir(home.sandbox)
        os.execve(sys.executable, [*_DBT, *arguments], _environment())

    home.sandbox.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(home.sandbox.with_suffix(".lock"), blocking=False):
            _write_project(home, days)
            if words & _NEED_TABLES and (status := _refresh(home, days)):
                return status
            status = _dbt(home, *arguments)
    except Timeout:
        raise StdmError(f"Another stdm dbt is at work in {home.root}. Let it finish.") from None
    manifest = home.sandbox / "target" / "manifest.json"
    if words & _NEED_TABLES and not status and manifest.exists():
        try:
            home_models.require_only_marts(json.loads(manifest.read_bytes()), home)
        except UsageError as error:
            log.warning("Warning: `stdm run` will refuse this. %s", error)
    return status


def _environment() -> dict[str, str]:
    kept = {name: v for name, v in os.environ.items() if not _FIXED_VARIABLES.fullmatch(name)}
    return kept | {"DO_NOT_TRACK": "1"}


def _dbt(home: Home, *arguments: str, stdout: int | None = None) -> int:
    return subprocess.call([*_DBT, *arguments], cwd=home.sandbox, env=_environment(), stdout=stdout)


def _write_project(home: Home, days: Period | None) -> None:
    """The settings go in as the project's vars, which leaves `--vars` to the user."""
    folder = home.sandbox
    for name in home_models.FOLDERS:
        shutil.rmtree(folder / name, ignore_errors=True)
    home_models.copy(home_models.project_files(home), folder)
    project = yaml.safe_load((DIRECTORY / "dbt_project.yml").read_bytes())
    project["vars"] |= Project(home).variables() | {"days": [*map(str, days or ())]}
    target = {
        "type": "duckdb",
        "database": profile.MARTS,
        # Attached, because dbt reads `path` as a URL, and would cut it at a # or a ?.
        "attach": [
            {"path": str(folder / f"{name}.duckdb"), "alias": name}
            for name in (profile.MARTS, DATABASE)
        ],
        "config_options": duck.bulk_config(folder, home.settings.memory_mb),
        "settings": {"TimeZone": "UTC", "search_path": profile.MARTS},
    }
    profiles = {"stdm": {"target": "sandbox", "outputs": {"sandbox": target}}}
    for name, content in {"dbt_project.yml": project, "profiles.yml": profiles}.items():
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")


def _refresh(home: Home, days: Period | None) -> int:
    """Start again if the rows or our models have changed. Gives dbt's status if it cannot start."""
    if days:
        log.info("Only sessions active from %s to %s, and only those days' aggregates.", *days)
    lake, published = Lake.open(home).manifest, reader.published(home)
    # The published clock, so that the same sessions count as ended here and there.
    as_of = published.as_of if published and published.batch == len(lake.batches) else None
    inputs = repr((lake.batches, lake.forgotten_revision, as_of, days, Project(home).fingerprint()))
    stamp = home.sandbox / "built-from"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == inputs:
        return 0
    log.info("Copying the lake's rows to %s, and building every model once", home.sandbox)
    with home.lock():
        for path in (stamp, *home.sandbox.glob("*.duckdb*")):
            path.unlink(missing_ok=True)
        _copy_sources(damage.open_to_read(home), days, as_of or datetime.now(UTC))
    # Status 1 is a model that failed, which is what the user may have come to look into.
    if (status := _dbt(home, *_BUILD_ALL, stdout=sys.stderr.fileno())) not in (0, 1):
        return status
    stamp.write_text(inputs, encoding="utf-8")
    return 0


def _copy_sources(lake: Lake, days: Period | None, as_of: datetime) -> None:
    home = lake.home
    parts = [part for table in TABLES.values() for part in lake.parts(table)]
    if any(upkeep.stale_columns(lake, part) for part in parts):
        raise UsageError(
            "The lake is from before an upgrade or a change of session_variables. "
            "Use `stdm run` first."
        )
    home.sandbox.mkdir(parents=True, exist_ok=True)
    with duck.connect(home.sandbox / f"{profile.MARTS}.duckdb", home.bulk_config()) as con:
        logs.record(con, lake)
        # All days are routed, because a session's late rows can lie on any of them.
        Scope(con, lake, Pass([], parts, is_last=True, published_batch=0)).open(as_of)
        is_chosen = "true"
        if days:
            zone = ZoneInfo(home.settings.time_zone)
            first = datetime.combine(days[0], time.min, zone).astimezone(UTC).date()
            last = datetime.combine(days[1], time.max, zone).astimezone(UTC).date()
            units = f"select unit_id from {UNIT_DAYS} where day between '{first}' and '{last}'"
            if not duck.scalar(con, f"{units} limit 1"):
                raise UsageError(f"The lake has no rows from {days[0]} to {days[1]}.")
            is_chosen = f"unit_id in ({units})"
        con.execute(f"attach {duck.literal(home.sandbox / f'{DATABASE}.duckdb')} as copied")
        for schema, names in SOURCES.items():
            con.execute(f"create schema copied.{schema}")
            for name in names:
                takes_all = schema == "run" or TABLES[name].is_lookup
                con.execute(f"""
                    create table copied.{schema}.{name} as
                    from {DATABASE}.{schema}.{name} where {"true" if takes_all else is_chosen}""")
        con.execute("drop schema _stdm cascade")
