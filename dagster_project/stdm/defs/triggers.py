"""The two reasons for a run that nobody asked for, and what each asks of the job."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import dagster as dg

from stdm.defs.resources import Keys, run_config, run_tags
from stdm.home import Home
from stdm.pipeline.state import Request

TRIGGER_TAG = "stdm/trigger"
ATTEMPT_TAG = "stdm/attempt"


class Trigger(StrEnum):
    SCHEDULE = "schedule"
    INBOX = "inbox"


@dataclass(frozen=True)
class Target:
    """One home's job, as the schedule and the sensors see it."""

    root: Path
    keys: Keys
    job_name: str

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
        runs = dg.RunsFilter(job_name=self.job_name, tags={TRIGGER_TAG: trigger.value})
        return next(iter(instance.get_run_records(runs, limit=1)), None)
