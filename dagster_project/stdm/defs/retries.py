"""Trying a failed run again, unless it would fail the same way.

Dagster's own retries do not fit. A step's retry would wait while it holds the home's lock, and
would slow `stdm run` down; a run's retry comes at once, whatever the cause.
"""

import time
from collections.abc import Iterator

import dagster as dg

from stdm.common.errors import DataRefusedError, StdmError, UsageError
from stdm.defs.triggers import ATTEMPT_TAG, Target, Trigger

WAIT_MINUTES = (5, 20, 60)
NEEDS_MENDING_TAG = "stdm/needs_mending"


@dg.failure_hook
def explain_failure(context: dg.HookContext) -> None:
    """Ends the run's log with our message, which Dagster shows only inside a stack trace."""
    error = context.op_exception
    if isinstance(error, UsageError | DataRefusedError):
        cause = "data" if isinstance(error, DataRefusedError) else "set-up"
        context.instance.add_run_tags(context.run_id, {NEEDS_MENDING_TAG: cause})
    if isinstance(error, StdmError):
        context.log.error(str(error))


def sensor(target: Target) -> dg.SensorDefinition:
    @dg.sensor(
        name=target.keys.name("stdm_retry"),
        description="Repeats a failed run, unless its data was refused or a setting is wrong.",
        job_name=target.job_name,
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
    if not run.is_failure or NEEDS_MENDING_TAG in run.tags or attempt > len(WAIT_MINUTES):
        return False
    failed_at = record.end_time or record.update_timestamp.timestamp()
    return time.time() >= failed_at + 60 * WAIT_MINUTES[attempt - 1]
