"""The stages of a run, in order."""

import logging
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stdm.alerts import heartbeat, receivers
from stdm.alerts.incident import Trouble
from stdm.alerts.watch import Watch
from stdm.common import duck
from stdm.common.wording import count
from stdm.dashboards import report
from stdm.ingest import holding, inbox, intake, repeated_hour
from stdm.lake import admission, damage, forgetting, freshness, impossible_times, pull_state, upkeep
from stdm.lake.manifest import Delivery, Status, Verdict
from stdm.pipeline import narration
from stdm.pipeline.state import State
from stdm.publishing import postgres
from stdm.quality import data_docs
from stdm.quality.guard import guard
from stdm.warehouse import build
from stdm.warehouse.build import Draft

if TYPE_CHECKING:
    from stdm.ingest.pull import Pull

log = logging.getLogger(__name__)


class Run(State):
    """One pass through the stages. Each commits its work, so the next run can take it up.

    Pulling and landing happen once however often they are called, so a caller may start them early.
    """

    @cached_property
    def pull(self) -> "Pull":
        """Signs in when first used. A home with no org never imports the HTTP client."""
        from stdm.ingest.pull import Pull
        from stdm.sources.data360.client import connect

        return Pull(self.lake, self.connections.enter_context(connect(self.home.settings.org)))

    def pull_rows(self) -> list[Delivery]:
        if self.pulled is not None:
            return self.pulled
        request, self.pulled = self.request, []
        with self.stage("pulling from the org"):
            if request.days:
                self.pulled = self.pull.backfill(*request.days, self.now)
            elif request.lands and request.pulls and not request.paths:
                self.pulled = self.pull.recent(self.now)
            return self.pulled

    def land(self) -> list[Delivery]:
        if self.landed is not None:
            return self.landed
        with self.stage("landing rows"):
            self.lake.commit()
            self.lake.sweep()
            inbox.create_if_missing(self.lake)
            self.landed = []
            if self.request.paths:
                self.landed = intake.land_paths(
                    self.lake, self.request.paths, self.now, overwrites=self.request.overwrites
                )
            elif self.request.lands:
                narration.tell_of_discarding(holding.discard_taken_out(self.lake))
                self.landed = intake.land_inbox(self.lake, self.now)
            with self.lake.connect() as con:
                upkeep.extract_again(con, self.lake)
                impossible_times.clear(con, self.lake, self.now)
                repeated_hour.resolve(con, self.lake)
                forgetting.keep_out(con, self.lake, self.lake.manifest.pending_parts)
            self.lake.commit()
            has_read = narration.tell_of_landing(self.landed)
            if self.request.lands and not has_read and not self._open(Status.PENDING):
                places = self.request.paths or [self.home.inbox]
                is_left = not (self.request.paths or self.landed) and inbox.new_files(self.lake)
                news = "whole" if is_left else "new"
                log.info("Nothing %s in %s", news, ", ".join(map(str, places)))
            return self.landed

    def guard(self) -> list[Delivery]:
        with self.stage("checking rows"), self.lake.connect() as con:
            for delivery in self._open(Status.PENDING):
                period = delivery.pulled if self.home.settings.org.is_set_up else None
                from_org = self.pull.measure(delivery, period) if period else []
                self.judged += guard(con, self.lake, delivery, from_org)
            self.lake.commit()
            data_docs.render(self.lake)
            for delivery in self.judged:
                narration.warn("Warning: %s", delivery.messages(Verdict.WARNED))
            return self.judged

    def admit(self) -> list[Delivery]:
        with self.stage("admitting rows"), self.lake.connect() as con:
            passed, arrived = self._open(Status.PASSED), holding.arrivals(self.lake)
            for delivery in passed:
                admission.admit(con, self.lake, delivery)
            damage.close_repaired(con, self.lake)
            replaced = holding.release(con, self.lake, arrived)
            self.lake.commit()
            self.lake.sweep()
            data_docs.render(self.lake)
            narration.tell_of_held([d for d in self.lake.manifest.held if d not in self.judged])
            sources = [source for each in passed for source in each.sources if not source.skipped]
            if sources:
                new_rows = sum(source.new_rows for source in sources)
                is_clean = not any(each.messages(Verdict.BLOCKED) for each in passed)
                why = "Checks passed" if is_clean else "Accepted despite its checks"
                log.info("%s: admitted %s", why, count(new_rows, "new or changed row"))
                narration.tell_of_outdated(sources)
            elif self.request.paths or not replaced:
                # A refusal that merely comes again must not stop idle sessions from ending.
                narration.raise_if_refused(self.home, self.judged)
            return passed

    def build(self) -> Draft:
        with self.stage("building the warehouse"):
            damage.require_whole(self.lake)
            if self.copying:
                self.copying.result()
            return build.build(
                self.project,
                self.lake,
                self.now,
                from_nothing=self.request.rebuilds,
                takes_over=self.request.takes_over,
                once_tested=self._find_incidents,
            )

    def publish(self, draft: Draft) -> None:
        with self.stage("building the warehouse"):
            if draft.record is None:
                if any(result.status == "error" for result in draft.results):
                    damage.require_readable(self.home)
                raise narration.build_failure(self.home, draft)
            build.publish(
                self.project,
                self.lake,
                draft.record,
                draft.previous,
                takes_over=self.request.takes_over,
            )
            self.published_watch = self.drafted_watch
            narration.tell_of_publishing(self.home, draft)
            gaps = freshness.gaps(
                self.lake, after_batch=draft.previous.batch if draft.previous else 0
            )
            narration.warn("Warning: %s", list(gaps.values()))

    def tidy(self) -> None:
        with self.stage("tidying the lake"), self.lake.connect() as con:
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

    def refresh_report(self) -> Path:
        with self.stage("writing the report"):
            return report.refresh(self.home)

    def publish_to_postgres(self) -> int | None:
        with self.stage("publishing to PostgreSQL"):
            if receivers.is_demo(self.home):
                return None
            return postgres.publish(self.lake, takes_over=self.request.takes_over)

    def finish(self) -> int:
        """Gives the number of alert messages delivered."""
        with self.stage("finishing"):
            if stale := narration.staleness(freshness.by_table(self.lake, self.now)):
                log.warning("Warning: stale data: %s", stale)
            pull_state.close_backfill(self.home)
            narration.raise_if_refused(self.home, self.judged, has_published=True)
            delivered = (self.published_watch or Watch.load(self.home, self.now)).notify()
            self._record("published")
            if not receivers.is_demo(self.home):
                heartbeat.ping()
            return delivered

    def _find_incidents(self, con: duck.Connection) -> None:
        blockage = narration.blockage(self.lake.manifest.held)
        troubles = {Trouble.FAILED_RUN: None, Trouble.BLOCKED_RUN: blockage}
        is_backfill = self.request.days is not None
        stale = narration.staleness(freshness.by_table(self.lake, self.now))
        # Old days are what a backfill asks for.
        if not (stale and is_backfill):
            troubles[Trouble.STALE_DATA] = stale and f"There are {stale}"
        self.drafted_watch = Watch.load(self.home, self.now)
        self.drafted_watch.review(con, troubles, is_backfill=is_backfill)

    def _open(self, status: Status) -> list[Delivery]:
        return [each for each in self.lake.manifest.open_deliveries if each.status is status]
