"""The stages of a run. Each reads its input from the home, commits its work and says what it did.

So any of them can be called alone, or again. `IN_ORDER` is a whole run.
"""

import logging
from pathlib import Path

from stdm.alerts import heartbeat, receivers
from stdm.alerts.incident import Trouble
from stdm.alerts.watch import Watch
from stdm.common.wording import count
from stdm.dashboards import report
from stdm.home import last_run
from stdm.ingest import holding, inbox, intake, repeated_hour
from stdm.lake import admission, damage, forgetting, freshness, impossible_times, pull_state, upkeep
from stdm.lake.manifest import Delivery, Status, Verdict
from stdm.lake.store import Lake
from stdm.pipeline import messages, status
from stdm.pipeline.state import FINISHING, LANDING, PULLING, Run
from stdm.publishing import postgres
from stdm.quality import data_docs
from stdm.quality.guard import guard as judge
from stdm.warehouse import build as warehouse
from stdm.warehouse import logs
from stdm.warehouse.engine import engine_of

log = logging.getLogger(__name__)


def pull(run: Run) -> list[Delivery]:
    request = run.request
    with run.stage(PULLING):
        if request.days:
            return run.org().backfill(*request.days, run.now)
        if not run.home.settings.org.is_set_up or request.leaves_out(PULLING, run.home):
            return []
        return run.org().recent(run.now)


def land(run: Run) -> list[Delivery]:
    request, landed = run.request, []
    with run.stage(LANDING):
        lake = Lake.open(run.home)
        lake.sweep()
        inbox.create_if_missing(lake)
        if request.paths:
            landed = intake.land_paths(lake, request.paths, run.now, overwrites=request.overwrites)
        elif request.lands:
            gone = list(dict.fromkeys(each.origin for each in holding.discard_taken_out(lake)))
            messages.warn("Discarded %s: it was held, and has been taken out of the inbox.", gone)
            landed = intake.land_inbox(lake, run.now)
        _clean(run, lake)
        has_read = messages.log_landed(landed)
        if request.lands and not has_read and not _with_status(lake, Status.PENDING):
            places = request.paths or [run.home.inbox]
            is_left = not (request.paths or landed) and inbox.new_files(lake)
            log.info("Nothing %s in %s", "whole" if is_left else "new", ", ".join(map(str, places)))
        return landed


def guard(run: Run) -> list[Delivery]:
    judged: list[Delivery] = []
    with run.stage("checking rows"), (lake := _open_lake(run)).connect() as con:
        for delivery in _with_status(lake, Status.PENDING):
            period = delivery.pulled if run.home.settings.org.is_set_up else None
            from_org = run.org().measure(delivery, period) if period else []
            judged += judge(con, lake, delivery, from_org)
        if judged or run.is_whole:
            last_run.save_held(run.home, [d.number for d in judged if d.status is Status.HELD])
        lake.commit()
        data_docs.render(lake)
        for delivery in judged:
            messages.warn("Warning: %s", delivery.messages(Verdict.WARNED))
        return judged


def admit(run: Run) -> list[Delivery]:
    with run.stage("admitting rows"), (lake := _open_lake(run)).connect() as con:
        passed, arrived = _with_status(lake, Status.PASSED), holding.arrivals(lake)
        for delivery in passed:
            admission.admit(con, lake, delivery)
        damage.close_repaired(con, lake)
        replaced = holding.release(con, lake, arrived)
        lake.commit()
        lake.sweep()
        data_docs.render(lake)
        refused = run.refused()
        older = [d for d in lake.manifest.held if d.number not in {r.number for r in refused}]
        messages.warn("Warning: %s", [holding.awaited(delivery) for delivery in older])
        if sources := [source for each in passed for source in each.sources if not source.skipped]:
            new_rows = sum(source.new_rows for source in sources)
            is_clean = not any(each.messages(Verdict.BLOCKED) for each in passed)
            why = "Checks passed" if is_clean else "Accepted despite its checks"
            log.info("%s: admitted %s", why, count(new_rows, "new or changed row"))
            messages.log_outdated(sources)
        elif run.request.paths or not replaced:
            # With nothing admitted, a refusal ends the run here. One from the inbox or the org that
            # only replaces an earlier refusal goes on to the build, so that idle sessions end.
            messages.raise_if_refused(run.home, refused)
        return passed


def build(run: Run) -> warehouse.Draft:
    """Build and test a draft, look for incidents in it, and publish it."""
    with run.stage("building the warehouse"):
        lake = _open_lake(run)
        damage.require_whole(lake)
        engine = engine_of(run.project, lake, takes_over=run.request.takes_over)
        draft = warehouse.build(engine, run.now, from_nothing=run.request.rebuilds)
        if draft.failures:
            if any(result.status == "error" for result in draft.failures):
                damage.require_readable(run.home)
            raise messages.build_failure(run.home, draft)
        watch = _write_state(run, lake)
        record = warehouse.publish(engine, draft)
        watch.save()
        messages.log_published(engine.place, draft, record)
        gaps = freshness.gaps(lake, after_batch=draft.previous.batch if draft.previous else 0)
        messages.warn("Warning: %s", list(gaps.values()))
        watch.log_incidents()
        return draft


def tidy(run: Run) -> None:
    with run.stage("tidying the lake"), (lake := _open_lake(run)).connect() as con:
        if (keep_days := run.home.settings.keep_text_days) is not None:
            # Dropped text is gone for good, so a mistyped --as-of must not age it.
            today = min(run.now, run.started_at).date()
            if rows := upkeep.drop_old_text(con, lake, today, keep_days):
                log.info("Dropped the text of %s (keep_text_days)", count(rows, "old row"))
            lake.commit()
            lake.sweep()
        # The files that this replaces stay until the next run, for readers that have them open.
        if upkeep.compact(con, lake):
            lake.commit()


def write_report(run: Run) -> Path:
    with run.stage("writing the report"):
        return report.refresh(run.home)


def publish_to_postgres(run: Run) -> int | None:
    """Gives the rows sent, or None where no PostgreSQL is set up."""
    with run.stage("publishing to PostgreSQL"):
        if receivers.is_demo(run.home):
            return None
        return postgres.publish(Lake.open(run.home), takes_over=run.request.takes_over)


def finish(run: Run) -> int:
    """Deliver the alerts that are due, and give their number. A whole run then counts as good."""
    with run.stage(FINISHING):
        lake = Lake.open(run.home)
        if stale := messages.staleness(freshness.by_table(lake, run.now)):
            log.warning("Warning: stale data: %s", stale)
        watch = Watch.load(run.home, run.now)
        if not run.is_whole:
            delivered = watch.notify()
            messages.raise_if_refused(run.home, run.refused())
            log.info("Only some steps ran, so this does not count as a good run.")
            return delivered
        pull_state.close_backfill(run.home)
        messages.raise_if_refused(run.home, run.refused(), has_published=True)
        if run.still_failing:
            log.warning(
                "Warning: a run failed while %s, which this one left out.", run.still_failing
            )
        else:
            watch.note(Trouble.FAILED_RUN, None)
        delivered = watch.notify()
        run.record("published", revision=lake.manifest.forgotten_revision)
        if not (run.still_failing or receivers.is_demo(run.home)):
            heartbeat.ping()
        return delivered


IN_ORDER = (pull, land, guard, admit, build, tidy, write_report, publish_to_postgres, finish)


def _clean(run: Run, lake: Lake) -> None:
    """Bring the stored rows up to date, and take forgotten people out of the pending ones."""
    with lake.connect() as con:
        upkeep.extract_again(con, lake)
        impossible_times.clear(con, lake, run.now)
        repeated_hour.resolve(con, lake)
        forgetting.keep_out(con, lake, lake.manifest.pending_parts)
    lake.commit()


def _open_lake(run: Run) -> Lake:
    """Landing cleans the lake. A partial run may have left that stage out, so it cleans here."""
    lake = Lake.open(run.home)
    if not run.is_whole:
        _clean(run, lake)
    return lake


def _write_state(run: Run, lake: Lake) -> Watch:
    """Write the status and incidents into the draft. Incidents count once the caller saves them."""
    watch, is_backfill = Watch.load(run.home, run.now), run.request.days is not None
    stale = messages.staleness(freshness.by_table(lake, run.now))
    with run.project.connect() as con:
        watch.review(con, is_backfill=is_backfill, is_stale=bool(stale))
        watch.note(Trouble.BLOCKED_RUN, messages.held_by(lake.manifest.held))
        # Old days are what a backfill asks for.
        if not (stale and is_backfill):
            watch.note(Trouble.STALE_DATA, stale and f"There are {stale}")
        is_good = run.is_whole and not run.refused()
        will_end = is_good and not run.still_failing
        watch.write_mart(con, ending=Trouble.FAILED_RUN if will_end else None)
        outcome = "published" if will_end else "partial" if is_good else "refused"
        this = logs.RunStatus(run.started_at, outcome)
        last = this if run.is_whole else status.of_last_run(run.home)
        logs.record_status(con, lake, run.now, last, has_new_marts=True)
        con.execute("checkpoint")
    return watch


def _with_status(lake: Lake, wanted: Status) -> list[Delivery]:
    return [each for each in lake.manifest.open_deliveries if each.status is wanted]
