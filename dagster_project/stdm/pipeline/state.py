"""What a run's stages share: its request, the home's lock, and the record of how it ended."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Self

import duckdb

from stdm.alerts import watch
from stdm.alerts.incident import Trouble
from stdm.alerts.watch import Watch
from stdm.common.errors import DataRefusedError, StdmError
from stdm.home import Home, last_run
from stdm.lake import damage
from stdm.lake.manifest import Delivery
from stdm.lake.store import Lake
from stdm.pipeline import narration
from stdm.warehouse import build
from stdm.warehouse.project import Project


@dataclass(frozen=True)
class Request:
    """What one run is asked to do. With no paths, it looks in the inbox and the org."""

    paths: tuple[Path, ...] = ()
    as_of: datetime | None = None
    lands: bool = True
    pulls: bool = True
    days: tuple[date, date] | None = None
    """The first and last day of a backfill."""
    overwrites: bool = False
    """The paths' rows win even where they repeat a version that was since corrected."""
    rebuilds: bool = False
    takes_over: bool = False
    """Replace what is published in PostgreSQL or Iceberg, even if this home is behind it."""


@dataclass
class State:
    project: Project
    request: Request
    lake: Lake
    started_at: datetime
    connections: ExitStack
    copying: Future[None] | None
    """The copy of the warehouse to build in. It grows with history, so it is made meanwhile."""
    pulled: list[Delivery] | None = None
    landed: list[Delivery] | None = None
    judged: list[Delivery] = field(default_factory=list)
    drafted_watch: Watch | None = None
    published_watch: Watch | None = None

    @classmethod
    @contextmanager
    def begin(cls, project: Project, request: Request) -> Iterator[Self]:
        home = project.home
        with home.lock(), ExitStack() as connections, ThreadPoolExecutor(1) as pool:
            try:
                lake = Lake.open(home)
                damage.check(lake)
                copying = None if request.rebuilds else pool.submit(build.copy_published, project)
                run = cls(project, request, lake, datetime.now(UTC), connections, copying)
                last_run.load(home)  # Refuses a newer release's state before it is overwritten.
                run._record("unfinished")
            except Exception:
                watch.report_failure_to_start(home)
                raise
            yield run

    @property
    def home(self) -> Home:
        return self.project.home

    @property
    def now(self) -> datetime:
        return self.request.as_of or self.started_at

    @contextmanager
    def stage(self, doing: str) -> Iterator[None]:
        """Records and announces a failure."""
        try:
            try:
                yield
            except duckdb.OutOfMemoryException as error:
                raise narration.memory_failure(self.home, doing) from error
            except (OSError, duckdb.FatalException) as error:
                raise narration.disk_failure(self.home, error) from error
            except duckdb.Error as error:
                damage.require_readable(self.home)
                if isinstance(error, duckdb.IOException):
                    raise narration.disk_failure(self.home, error) from error
                raise
        except Exception as error:
            self._report(error, doing)
            raise

    def _record(self, outcome: last_run.Outcome, message: str = "") -> None:
        record = last_run.LastRun(started_at=self.started_at, outcome=outcome, message=message)
        last_run.save(self.home, record)

    def _report(self, error: Exception, doing: str) -> None:
        is_refused = isinstance(error, DataRefusedError)
        cause = str(error) if isinstance(error, StdmError) else type(error).__name__
        # On a full disk the record stays "unfinished", which is also true.
        with suppress(OSError):
            self._record("refused" if is_refused else "failed", cause)
        trouble, detail = Trouble.FAILED_RUN, f"A run failed while {doing}."
        if is_refused:
            trouble = Trouble.BLOCKED_RUN
            detail = (
                narration.blockage(self.judged) or "A dbt test failed, so nothing was published."
            )
        watch.report(self.home, self.now, trouble, detail, self.published_watch)
