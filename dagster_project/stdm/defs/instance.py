"""Dagster's own folder in a home: its configuration and its history of runs."""

import json
import logging
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import yaml

from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.lake.matching import Phrase
from stdm.pipeline.state import Run

log = logging.getLogger(__name__)

LOCATION = "stdm"
KEPT_RUNS = 200
# The repository tag makes the UI list the run on the page of its job.
COMMAND_TAGS = {"stdm/trigger": "command", ".dagster/repository": f"__repository__@{LOCATION}"}

_SETTINGS = Path(__file__).with_name("dagster.yaml")
_UNDER_WAY = [
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
_OVER = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


@dataclass(frozen=True)
class Instance:
    home: Home

    @property
    def folder(self) -> Path:
        return self.home.dagster

    @property
    def workspace(self) -> Path:
        return self.folder / "workspace.yaml"

    def configure(self, code_host: str, code_port: int) -> None:
        # Dagster takes the path for a pattern, and would start on its defaults, telemetry on.
        if "[" in str(self.folder):
            raise UsageError(
                f"Dagster cannot read its settings under {self.home.root}, because the path has a "
                '"[". Rename that folder, or schedule `stdm run` yourself.'
            )
        self.folder.mkdir(mode=0o700, exist_ok=True)
        shutil.copyfile(_SETTINGS, self.folder / "dagster.yaml")
        server = {"host": code_host, "port": code_port, "location_name": LOCATION}
        workspace = {"load_from": [{"grpc_server": server}]}
        self.workspace.write_text(json.dumps(workspace), encoding="utf-8")

    def open(self) -> dg.DagsterInstance:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return dg.DagsterInstance.local_temp(
            str(self.folder), yaml.safe_load(_SETTINGS.read_text())
        )

    @contextmanager
    def for_command(self, run: Run) -> Iterator[dg.DagsterInstance]:
        """The history, tidied. A run does without it rather than fail."""
        try:
            if "?" in str(self.folder):  # It would end the path in SQLite's URL.
                raise UsageError('its path has a "?"')
            instance = self.open()
            # The caller holds the home's lock, so no other command is running.
            fail_abandoned_runs(instance, of_commands=True)
            self.drop_old_runs(instance)
        except Exception as error:
            cause = getattr(error, "orig", error)
            log.warning("Warning: this run is not kept in %s: %s.", self.folder, cause)
            instance = dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
        with instance:
            try:
                yield instance
            except Exception as error:
                if not isinstance(cause := getattr(error, "orig", error), sqlite3.Error):
                    raise
                with run.stage("writing Dagster's history"):
                    raise OSError(f"{self.folder}: {cause}") from error

    def drop_old_runs(self, instance: dg.DagsterInstance, keep: int = KEPT_RUNS) -> None:
        """Dagster has a retention setting for ticks, but none for runs."""
        for run in instance.get_runs(dg.RunsFilter(statuses=_OVER))[keep:]:
            self._delete(instance, run.run_id)

    def erase_runs(self, run_ids: Collection[str], phrase: Phrase) -> None:
        """Delete these runs, any that was asked for the phrase, and what SQLite keeps of them."""
        with self.open() as instance:
            fail_abandoned_runs(instance, of_commands=True)
            for run in instance.get_runs(dg.RunsFilter(statuses=_OVER)):
                if run.run_id in run_ids or phrase.is_in(str(run.run_config)):
                    self._delete(instance, run.run_id)
        for name in ("runs.db", "runs/index.db"):
            self._execute(name, "vacuum")
            self._execute(name, "pragma wal_checkpoint(truncate)")

    def _delete(self, instance: dg.DagsterInstance, run_id: str) -> None:
        instance.delete_run(run_id)
        # Dagster leaves the run's check results, and its emptied database at its full size.
        self._execute(
            "runs/index.db", "delete from asset_check_executions where run_id = ?", run_id
        )
        for file in (self.folder / "history" / "runs").glob(f"{run_id}.db*"):
            with suppress(PermissionError):  # On Windows, the UI may have it open.
                file.unlink()

    def _execute(self, name: str, sql: str, *values: str) -> None:
        """A busy database stays as it is, and the search that follows an erasure names it."""
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(self.folder / "history" / name, isolation_level=None)) as con,
        ):
            con.execute(sql, values)


def runs_under_way(instance: dg.DagsterInstance, *, of_commands: bool) -> list[dg.DagsterRun]:
    """Those that the command line started, or those that Dagster's servers did."""
    runs = instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY))
    # The UI's re-execution of a command's run inherits its tags.
    ours = [r for r in runs if r.tags.get("stdm/trigger") == "command" and not r.parent_run_id]
    return ours if of_commands else [run for run in runs if run not in ours]


def fail_abandoned_runs(instance: dg.DagsterInstance, *, of_commands: bool) -> None:
    """A run whose process died would otherwise keep the queue's one slot for ever."""
    for run in runs_under_way(instance, of_commands=of_commands):
        instance.report_run_failed(run, "The process of this run was stopped.")
