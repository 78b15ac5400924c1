"""Dagster's own folder in a home: its configuration and its history of runs."""

import json
import shutil
import sqlite3
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from stdm.common.errors import UsageError
from stdm.home import Home

LOCATION = "stdm"
KEPT_RUNS = 200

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
        shutil.copyfile(Path(__file__).with_name("dagster.yaml"), self.folder / "dagster.yaml")
        server = {"host": code_host, "port": code_port, "location_name": LOCATION}
        workspace = {"load_from": [{"grpc_server": server}]}
        self.workspace.write_text(json.dumps(workspace), encoding="utf-8")

    def open(self) -> dg.DagsterInstance:
        return dg.DagsterInstance.from_config(str(self.folder))

    def fail_abandoned_runs(self) -> None:
        """A run that died with its servers would otherwise keep the queue's one slot for ever."""
        with self.open() as instance:
            for run in instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY)):
                instance.report_run_failed(run, "`stdm up` stopped during this run.")

    def drop_old_runs(self, keep: int = KEPT_RUNS) -> None:
        """Dagster has a retention setting for ticks, but none for runs."""
        with self.open() as instance:
            for run in instance.get_runs(dg.RunsFilter(statuses=_OVER))[keep:]:
                self._delete(instance, run.run_id)

    def erase_runs(self, run_ids: Collection[str]) -> None:
        """Delete those that are over, and what SQLite keeps of deleted rows."""
        with self.open() as instance:
            for run in instance.get_runs(dg.RunsFilter(statuses=_OVER)):
                if run.run_id in run_ids:
                    self._delete(instance, run.run_id)
        for path in (self.folder / "history" / name for name in ("runs.db", "runs/index.db")):
            # A busy database stays as it is, and the search that follows an erasure names it.
            with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as database:
                database.executescript("vacuum; pragma wal_checkpoint(truncate)")

    def _delete(self, instance: dg.DagsterInstance, run_id: str) -> None:
        instance.delete_run(run_id)
        # Dagster empties the run's own database, but leaves the file at its full size.
        for file in (self.folder / "history" / "runs").glob(f"{run_id}.db*"):
            with suppress(PermissionError):  # On Windows, the UI may have it open.
                file.unlink()
