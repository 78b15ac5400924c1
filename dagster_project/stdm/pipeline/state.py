"""A run: what it was asked to do, the lock that it holds, and the record of how it ended."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from stdm.alerts import watch
from stdm.alerts.incident import Trouble
from stdm.common.errors import DataRefusedError, StdmError
from stdm.home import Home, last_run
from stdm.lake import damage
from stdm.lake.manifest import Delivery
from stdm.lake.store import Lake
from stdm.pipeline import messages, status
from stdm.warehouse.logs import RunStatus
from stdm.warehouse.project import Project

if TYPE_CHECKING:
    from stdm.ingest.pull import Pull

PULLING = "pulling from the org"
LANDING = "landing rows"
FINISHING = "finishing"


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

    def leaves_out(self, stage: str, home: Home) -> bool:
        """Whether it gives a stage that the home uses nothing to do."""
        is_pulling = self.days or (self.lands and self.pulls and not self.paths)
        has_org = home.settings.org.is_set_up
        return {PULLING: has_org and not is_pulling, LANDING: not self.lands}.get(stage, False)


@dataclass(frozen=True)
class Run:
    """What every stage is given. It carries no results: those are in the home."""

    project: Project
    request: Request
    started_at: datetime
    is_whole: bool
    """Whether it has every stage. Only then is its outcome recorded and announced."""
    org: Callable[[], "Pull"]
    """The connection to the org. It signs in when first called."""
    still_failing: str = ""
    """The stage that failed last, if this run leaves it out and so cannot show that it works."""

    @property
    def home(self) -> Home:
        return self.project.home

    @property
    def now(self) -> datetime:
        return self.request.as_of or self.started_at

    def refused(self) -> list[Delivery]:
        """What the guard last held, and is still held. Older held deliveries fail no run."""
        numbers = last_run.load_held(self.home)
        return [each for each in Lake.open(self.home).manifest.held if each.number in numbers]

    def record(
        self, outcome: last_run.Outcome, message: str = "", revision: int = 0, stage: str = ""
    ) -> None:
        if self.is_whole:
            record = last_run.LastRun(
                started_at=self.started_at,
                outcome=outcome,
                message=message,
                forgotten_revision=revision,
                failing_stage=self.still_failing or stage,
            )
            last_run.save(self.home, record)

    @contextmanager
    def stage(self, doing: str) -> Iterator[None]:
        """Explains, records, announces and publishes a failure."""
        try:
            try:
                yield
            except duckdb.OutOfMemoryException as error:
                raise messages.memory_failure(self.home, doing) from error
            except (OSError, duckdb.FatalException) as error:
                raise messages.disk_failure(self.home, error) from error
            except duckdb.Error as error:
                if isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
                    # The error goes into Dagster's history, which must hold no conversation.
                    error.args = ("DuckDB's message is left out, because it can quote a row.",)
                damage.require_readable(self.home)
                if isinstance(error, duckdb.IOException):
                    raise messages.disk_failure(self.home, error) from error
                raise
        except Exception as error:
            if self.is_whole:
                self._report(error, doing)
            raise

    def _report(self, error: Exception, doing: str) -> None:
        is_refused = isinstance(error, DataRefusedError)
        cause = str(error) if isinstance(error, StdmError) else type(error).__name__
        outcome: last_run.Outcome = "refused" if is_refused else "failed"
        # On a full disk the record stays "unfinished", which is also true.
        with suppress(OSError):
            self.record(outcome, cause, stage="" if is_refused else doing)
        trouble, detail = Trouble.FAILED_RUN, f"A run failed while {doing}."
        if is_refused:
            trouble = Trouble.BLOCKED_RUN
            held = messages.held_by(self.refused())
            detail = held or "A dbt test failed, so nothing was published."
        watch.report(self.home, self.now, trouble, detail)
        # A run that gets to its end with a refusal has published that along with the marts.
        if not (is_refused and doing == FINISHING):
            status.publish(self.home, self.now, RunStatus(self.started_at, outcome))


@contextmanager
def begin(project: Project, request: Request, *, is_whole: bool = True) -> Iterator[Run]:
    """Hold the home's lock for a run."""
    home = project.home
    with home.lock(), ExitStack() as connections:

        @cache
        def org() -> "Pull":
            # Imported here, so that a home with no org never imports the HTTP client.
            from stdm.ingest.pull import Pull
            from stdm.sources.data360.client import connect

            return Pull(Lake.open(home), connections.enter_context(connect(home.settings.org)))

        run = Run(project, request, datetime.now(UTC), is_whole, org)
        try:
            lake = Lake.open(home)
            # This also refuses a newer release's state, before it is overwritten.
            before = status.of_last_run(home)
            last = last_run.load(home)
            if last and request.leaves_out(last.failing_stage, home):
                run = replace(run, still_failing=last.failing_stage)
            damage.check(lake)
            lake.commit()
            run.record("unfinished")
        except Exception:
            if is_whole:
                watch.report_failure_to_start(home)
                status.publish(home, run.now, RunStatus(run.started_at, "failed"))
            raise
        if is_whole and before.outcome == "killed":
            # It could not say so itself, and this run may meet the same end.
            status.publish(home, run.now, before)
        yield run
