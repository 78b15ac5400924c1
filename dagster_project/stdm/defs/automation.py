"""What starts a run unasked: the schedule, new files and a failure. And the freshness sensor."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

import dagster as dg
import msgspec

from stdm.common.errors import DataRefusedError, StdmError, UsageError
from stdm.common.wording import count
from stdm.defs import checks
from stdm.defs.resources import Keys, run_config, run_tags
from stdm.home import Home
from stdm.ingest import inbox
from stdm.lake.store import Lake
from stdm.pipeline.state import Request

TRIGGER_TAG = "stdm/trigger"
ATTEMPT_TAG = "stdm/attempt"
NEEDS_FIX_TAG = "stdm/needs_mending"
RETRY_MINUTES = (5, 20, 60)

Stamps = dict[str, str]
_OPEN, _REMOVED = "open", "removed"


class Trigger(StrEnum):
    SCHEDULE = "schedule"
    INBOX = "inbox"


@dataclass(frozen=True)
class Target:
    """One home's job, as the schedule and the sensors see it."""

    root: Path
    keys: Keys

    def home(self) -> Home:
        """Made anew each time: a `Home` keeps its settings, and a code server lives for months."""
        return Home(self.root)

    def request(self, trigger: Trigger, attempt: int = 1, key: str | None = None) -> dg.RunRequest:
        # A dropped file is no reason to spend the org's credits.
        request = Request(pulls=trigger is Trigger.SCHEDULE)
        tags = {TRIGGER_TAG: trigger.value, ATTEMPT_TAG: str(attempt)}
        return dg.RunRequest(
            run_key=key,
            run_config=run_config(self.keys, request),
            tags={**run_tags(self.home(), request), **tags},
        )

    def latest(self, instance: dg.DagsterInstance, trigger: Trigger) -> dg.RunRecord | None:
        runs = dg.RunsFilter(job_name=self.keys.job, tags={TRIGGER_TAG: trigger.value})
        return next(iter(instance.get_run_records(runs, limit=1)), None)


def schedule(target: Target) -> dg.ScheduleDefinition:
    def ask(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        latest = target.latest(context.instance, Trigger.SCHEDULE)
        if latest and latest.dagster_run.status is dg.DagsterRunStatus.QUEUED:
            return dg.SkipReason("The last scheduled run has yet to start, and will do this work.")
        return target.request(Trigger.SCHEDULE)

    home = target.home()
    cron = home.settings.schedule.cron
    try:
        return dg.ScheduleDefinition(
            name=target.keys.name("stdm_schedule"),
            description="Pulls from the org, if one is set up, lands the inbox and publishes.",
            job_name=target.keys.job,
            cron_schedule=cron,
            execution_timezone=home.settings.time_zone,
            execution_fn=ask,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise UsageError(
            f"{home.settings_file}: schedule.cron {cron!r} is not a cron expression. Give minute, "
            'hour, day, month and weekday: "0 5 * * *" is daily at 05:00, "0 * * * *" is hourly.'
        ) from None


class _Cursor(msgspec.Struct):
    seen: Stamps = {}
    """The waiting files at the last tick."""
    asked: Stamps = {}
    """Those that have had their run. If it failed, trying again is the retry sensor's job."""


def inbox_sensor(target: Target) -> dg.SensorDefinition:
    @dg.sensor(
        name=target.keys.name("stdm_inbox"),
        description="Runs the job when the inbox has new files and none of them is still growing.",
        job_name=target.keys.job,
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        before = msgspec.json.decode(context.cursor or "{}", type=_Cursor)
        try:
            waiting = _waiting(target.home())
        except FileNotFoundError:
            return dg.SensorResult(skip_reason="Files are being moved.")
        asked = dict(waiting.items() & before.asked.items())
        requests, reason = [], None
        if waiting == asked:
            reason = "Nothing new in the inbox."
        elif waiting != before.seen or _OPEN in waiting.values():
            reason = f"Waiting for {count(len(waiting) - len(asked), 'file')} to stop changing."
        else:
            requests, asked = [target.request(Trigger.INBOX)], waiting
        cursor = msgspec.json.encode(_Cursor(waiting, asked)).decode()
        return dg.SensorResult(requests, skip_reason=reason, cursor=cursor)

    return watch


def _waiting(home: Home) -> Stamps:
    """A held file stays new to the lake, but is worth a run only once it changes or is removed."""
    lake = Lake.open(home)
    held = {
        (source.origin, source.stamp.rpartition(":")[0])
        for delivery in lake.manifest.held
        for source in delivery.sources
        if source.is_current
    }
    files = inbox.new_files(lake)
    new = {(file.name, inbox.stamp(file.path)) for file in files}
    return (
        dict(new - held)
        | {file.name: _OPEN for file in inbox.being_written(files)}
        | {source.origin: _REMOVED for source in inbox.taken_out(lake)}
    )


@dg.failure_hook
def explain_failure(context: dg.HookContext) -> None:
    """Ends the run's log with our message, which Dagster shows only inside a stack trace."""
    error = context.op_exception
    if isinstance(error, UsageError | DataRefusedError):
        cause = "data" if isinstance(error, DataRefusedError) else "set-up"
        context.instance.add_run_tags(context.run_id, {NEEDS_FIX_TAG: cause})
    if isinstance(error, StdmError):
        context.log.error(str(error))


def retry_sensor(target: Target) -> dg.SensorDefinition:
    """Dagster would retry a run at once, whatever the cause, or a step while it holds the lock."""

    @dg.sensor(
        name=target.keys.name("stdm_retry"),
        description="Repeats a failed run, unless its data was refused or a setting is wrong.",
        job_name=target.keys.job,
        minimum_interval_seconds=60,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def retry(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        for trigger in Trigger:
            # Only the latest counts: a later run takes up whatever an earlier one left.
            latest = target.latest(context.instance, trigger)
            if latest and _is_due(latest):
                run = latest.dagster_run
                yield target.request(trigger, int(run.tags[ATTEMPT_TAG]) + 1, key=run.run_id)

    return retry


def _is_due(record: dg.RunRecord) -> bool:
    run = record.dagster_run
    attempt = int(run.tags[ATTEMPT_TAG])
    if not run.is_failure or NEEDS_FIX_TAG in run.tags or attempt > len(RETRY_MINUTES):
        return False
    failed_at = record.end_time or record.update_timestamp.timestamp()
    return time.time() >= failed_at + 60 * RETRY_MINUTES[attempt - 1]


def freshness_sensor(target: Target) -> dg.SensorDefinition:
    @dg.sensor(
        name=target.keys.name("stdm_freshness"),
        description="Fails the warehouse's fresh_rows check when its rows grow old between runs.",
        minimum_interval_seconds=600,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def look(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        found = checks.freshness(target.keys, target.home(), datetime.now(UTC))
        if found is None or str(found.description) == context.cursor:
            return dg.SensorResult(skip_reason="No change.")
        return dg.SensorResult(asset_events=[found], cursor=str(found.description))

    return look
