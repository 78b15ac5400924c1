"""The stages of a run, in order. Dagster's assets call them, one each."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from stdm import heartbeat, last_run
from stdm.errors import DataRefusedError, StdmError
from stdm.freshness import freshness
from stdm.home import Home
from stdm.lake import admission, forgetting, intake, pulling, upkeep
from stdm.lake.manifest import Delivery, Status, Verdict
from stdm.lake.store import Lake
from stdm.quality import data_docs
from stdm.quality.guard import guard
from stdm.warehouse import build, headline, reader
from stdm.warehouse.build import Draft
from stdm.warehouse.project import Project
from stdm.wording import count, minute

if TYPE_CHECKING:
    from stdm.pulling import Pull

log = logging.getLogger(__name__)

_MOST_LISTED = 10


@dataclass(frozen=True)
class Request:
    """What one run is asked to do. With no paths, it looks in the inbox and the org."""

    paths: tuple[Path, ...] = ()
    as_of: datetime | None = None
    lands: bool = True
    pulls: bool = True
    days: tuple[date, date] | None = None
    """The first and last day of a backfill."""
    rebuilds: bool = False


@dataclass
class Run:
    """One pass through the stages. Each commits its work, so the next run can take it up."""

    project: Project
    request: Request
    lake: Lake
    started_at: datetime
    connections: ExitStack
    judged: list[Delivery] = field(default_factory=list)

    @classmethod
    @contextmanager
    def begin(cls, project: Project, request: Request) -> Iterator["Run"]:
        home = project.home
        with home.lock(), ExitStack() as connections:
            lake = Lake.open(home)
            run = cls(project, request, lake, datetime.now(UTC), connections)
            last_run.load(home)  # Refuses the state of a newer release before it is overwritten.
            run._record("unfinished")
            yield run

    @property
    def home(self) -> Home:
        return self.project.home

    @property
    def now(self) -> datetime:
        return self.request.as_of or self.started_at

    @cached_property
    def pull(self) -> "Pull":
        """Signs in when first used. A home with no org never imports the HTTP client."""
        from stdm.pulling import Pull
        from stdm.sources.data360.client import connect

        return Pull(self.lake, self.connections.enter_context(connect(self.home.settings.org)))

    def pull_rows(self) -> list[Delivery]:
        request = self.request
        with self._stage():
            if request.days:
                return self.pull.backfill(*request.days, self.now)
            if request.lands and request.pulls and not request.paths:
                return self.pull.recent(self.now)
            return []

    def land(self) -> list[Delivery]:
        with self._stage():
            self.lake.commit()
            self.lake.sweep()
            landed = []
            if self.request.paths:
                landed = [intake.land_paths(self.lake, self.request.paths, self.now)]
            elif self.request.lands:
                landed = intake.land_inbox(self.lake, self.now)
            pending = [part for each in self._open(Status.PENDING) for part in each.parts]
            with self.lake.connect() as con:
                upkeep.extract_again(con, self.lake)
                forgetting.keep_out(con, self.lake, pending)
            self.lake.commit()
            self._tell_of_landing(landed)
            return landed

    def guard(self) -> list[Delivery]:
        with self._stage(), self.lake.connect() as con:
            for delivery in self._open(Status.PENDING):
                period = delivery.pulled if self.home.settings.org.is_set_up else None
                from_org = self.pull.measure(delivery, period) if period else []
                self.judged += guard(con, self.lake, delivery, from_org)
            self.lake.commit()
            for delivery in self.judged:
                data_docs.render(self.home, delivery)
                _list("Warning: %s", delivery.messages(Verdict.WARNED))
            return self.judged

    def admit(self) -> list[Delivery]:
        with self._stage(), self.lake.connect() as con:
            passed = self._open(Status.PASSED)
            for delivery in passed:
                admission.admit(con, self.lake, delivery)
            replaced = admission.retire_replaced(con, self.lake, self.judged)
            self.lake.commit()
            self.lake.sweep()
            sources = [source for each in passed for source in each.sources if not source.skipped]
            if sources:
                new_rows = sum(source.new_rows for source in sources)
                log.info("Checks passed: admitted %s", count(new_rows, "new or changed row"))
            elif self.request.paths or not replaced:
                # A refusal that merely comes again must not stop idle sessions from ending.
                self._raise_if_refused()
            return passed

    def build(self) -> Draft:
        with self._stage():
            return build.build(
                self.project, self.lake, self.now, from_nothing=self.request.rebuilds
            )

    def publish(self, draft: Draft) -> None:
        with self._stage():
            if draft.record is None:
                failed = [result for result in draft.results if result.has_failed]
                is_test = all(result.status == "fail" for result in failed)
                causes = "\n".join(f"dbt: {result.name}: {result.message}" for result in failed)
                raise (DataRefusedError if is_test else StdmError)(
                    f"{causes}\n{self._still_shown()}"
                )
            build.publish(self.project)
            log.info(
                "Published %s: %s recomputed",
                self.home.warehouse,
                count(draft.session_count, "session"),
            )
            if draft.rebuilt_because and draft.previous:
                moves = headline.moves(draft.previous.headline, draft.record.headline)
                moved = f"Moved: {'; '.join(moves)}" if moves else "No headline number moved"
                log.info("Rebuilt because %s. %s.", draft.rebuilt_because, moved)

    def tidy(self) -> None:
        with self._stage(), self.lake.connect() as con:
            if (keep_days := self.home.settings.keep_text_days) is not None:
                # Dropped text is gone for good, so a mistyped --as-of must not age it.
                today = min(self.now, self.started_at).date()
                if rows := upkeep.drop_old_text(con, self.lake, today, keep_days):
                    log.info("Dropped the text of %s (keep_text_days)", count(rows, "old row"))
                self.lake.commit()
                self.lake.sweep()
            # The files that this replaces stay until the next run, for readers that have them open.
            if upkeep.compact(con, self.lake):
                self.lake.commit()

    def finish(self) -> None:
        with self._stage():
            stale = [table for table in freshness(self.lake, self.now) if table.is_stale]
            if newest := max((table.newest for table in stale if table.newest), default=None):
                names = ", ".join(table.table.name for table in stale)
                log.warning("Warning: stale data: no %s since %s.", names, minute(newest))
            pulling.close_backfill(self.home)
            self._raise_if_refused(has_published=True)
            self._record("published")
            heartbeat.ping()

    def _open(self, status: Status) -> list[Delivery]:
        return [each for each in self.lake.manifest.open_deliveries if each.status is status]

    def _tell_of_landing(self, landed: list[Delivery]) -> None:
        sources = [source for delivery in landed for source in delivery.sources]
        _list("Skipped %s", [f"{s.name}: {s.skipped}" for s in sources if s.skipped])
        if read := [source for source in sources if not source.skipped and not source.refusal]:
            rows = count(sum(source.rows for source in read), "row")
            log.info("Landed %s from %s", rows, count(len(read), "file"))
        elif self.request.lands and not self._open(Status.PENDING):
            log.info(
                "Nothing new in %s", ", ".join(map(str, self.request.paths or [self.home.inbox]))
            )

    def _raise_if_refused(self, *, has_published: bool = False) -> None:
        held = [delivery for delivery in self.judged if delivery.status is Status.HELD]
        causes = [cause for delivery in held for cause in delivery.messages(Verdict.BLOCKED)]
        if causes:
            rest = "Everything else was published." if has_published else self._still_shown()
            raise DataRefusedError("\n".join([*_shortened([f"Refused {c}" for c in causes]), rest]))

    def _still_shown(self) -> str:
        if shown := reader.published(self.home):
            return f"The warehouse still shows the run of {minute(shown.as_of)}."
        return "Nothing was published."

    def _record(self, outcome: last_run.Outcome, message: str = "") -> None:
        record = last_run.LastRun(started_at=self.started_at, outcome=outcome, message=message)
        last_run.save(self.home, record)

    @contextmanager
    def _stage(self) -> Iterator[None]:
        try:
            try:
                yield
            except (OSError, duckdb.IOException, duckdb.FatalException) as error:
                raise StdmError(
                    f"Could not read or write a file: {error}\nNo row was lost. Free some disk "
                    f"space or mend the permissions, then run again. {self._still_shown()}"
                ) from error
        except Exception as error:
            # On a full disk the record stays "unfinished", which is also true.
            with suppress(OSError):
                outcome: last_run.Outcome = (
                    "refused" if isinstance(error, DataRefusedError) else "failed"
                )
                self._record(
                    outcome, str(error) if isinstance(error, StdmError) else type(error).__name__
                )
            raise


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"... and {more:,} more"] if more > 1 else lines


def _list(template: str, items: list[str]) -> None:
    for line in _shortened([template % item for item in items]):
        log.warning("%s", line)
