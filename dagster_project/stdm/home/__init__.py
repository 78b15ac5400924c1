"""A home: the folder that holds everything about one org."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from stdm.common import duck
from stdm.common.errors import StdmError, UsageError
from stdm.home import settings

log = logging.getLogger(__name__)

LOCK_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, path: Path | str) -> "Home":
        root = Path(path).expanduser().resolve()
        if root.exists() and not root.is_dir():
            raise UsageError(f"The home {root} is a file. Give --home a folder.")
        return cls(root)

    @classmethod
    def existing(cls, path: Path | str) -> "Home":
        home = cls.at(path)
        if not home.lake.is_dir():
            demo = home.root / "demo"
            raise UsageError(
                f"Nothing has been loaded into {home.root} yet. Load an export with "
                "`stdm run PATH`, or name another home with --home"
                + (f", such as {demo}." if demo.is_dir() else ".")
            )
        return home

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.settings_file)

    @property
    def settings_file(self) -> Path:
        return self.root / "stdm.toml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def lake(self) -> Path:
        return self.root / "lake"

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def dbt(self) -> Path:
        """The users' own models, seeds, tests and macros."""
        return self.root / "dbt"

    @property
    def data_docs(self) -> Path:
        return self.root / "data-docs"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def monthly_reports(self) -> Path:
        return self.root / "reports"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def dagster(self) -> Path:
        """The configuration and history of `stdm up`."""
        return self.root / ".dagster"

    @property
    def cache(self) -> Path:
        """What is slow to work out again, and safe to delete."""
        return self.root / ".cache"

    @property
    def sandbox(self) -> Path:
        """Where `stdm dbt` works. It holds copies of rows, so an erasure deletes it."""
        return self.cache / "sandbox"

    @property
    def scratch(self) -> Path:
        """Belongs to the holder of the lock, and is emptied when the lock changes hands."""
        return self.root / ".scratch"

    @property
    def own_paths(self) -> set[Path]:
        """What a search for input must leave alone."""
        return {
            self.lake,
            self.state,
            self.logs,
            self.dbt,
            self.data_docs,
            self.report,
            self.monthly_reports,
            self.warehouse,
            self.settings_file,
        }

    def create(self) -> None:
        # In a restored home, the next run must see that the inbox was missing. It then makes one.
        if not self.lake.exists():
            self.inbox.mkdir(parents=True, exist_ok=True)
        for private in (self.lake, self.state, self.logs):
            private.mkdir(mode=0o700, exist_ok=True)

    def bulk_config(self) -> duck.Config:
        return duck.bulk_config(self.scratch, self.settings.memory_mb)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock when its holder dies."""
        from filelock import FileLock, Timeout

        self.create()
        lock = FileLock(self.state / "lock", thread_local=False)
        holder = self.state / "lock-holder"
        try:
            lock.acquire(blocking=False)
        except Timeout:
            who = holder.read_text(encoding="utf-8") if holder.exists() else "another process"
            log.info("Waiting for %s, which holds the lock on %s", who, self.root)
            try:
                lock.acquire(timeout=LOCK_WAIT_SECONDS)
            except Timeout:
                raise StdmError(f"Gave up waiting for {who}, which holds {self.root}.") from None
        try:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(mode=0o700, exist_ok=True)
            since = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
            holder.write_text(f"process {os.getpid()} (since {since})", encoding="utf-8")
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            lock.release()
