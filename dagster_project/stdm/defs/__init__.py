"""The Dagster definitions of one home. Assets are thin: the work is in `stdm.pipeline`."""

import re
from pathlib import Path

import dagster as dg

from stdm.common.errors import UsageError
from stdm.defs import delivery, inbox, retries, schedule, warehouse
from stdm.defs.resources import Keys, run_resource
from stdm.defs.triggers import Target
from stdm.home import Home
from stdm.warehouse.project import Project

JOB_NAME = "stdm_run"


def definitions(home: Path | str, key_prefix: str | None = None) -> dg.Definitions:
    """The assets, checks, job, schedule and sensors of a home, to load alone or to merge.

    `key_prefix` goes before every key and name. Give each home in a deployment its own.
    """
    if key_prefix and not re.fullmatch(r"[A-Za-z_]\w*", key_prefix, re.ASCII):
        raise UsageError(f"key_prefix {key_prefix!r} must be a name such as 'emea' or 'org_2'.")
    return definitions_of(Project(Home.at(home)), Keys(key_prefix))


def definitions_of(project: Project, keys: Keys) -> dg.Definitions:
    target = Target(project.home.root, keys, keys.name(JOB_NAME))
    # First, so that a wrong cron is refused before dbt's slow parse.
    schedules = [schedule.schedule(target)]
    built = [schedule.with_freshness(a, project.home) for a in warehouse.assets(keys, project)]
    assets = [*delivery.assets(keys, project.home), *built]
    job = dg.define_asset_job(
        target.job_name,
        selection=assets,
        description="Land, guard, build and publish.",
        # One process holds the home's lock from the first stage to the last.
        executor_def=dg.in_process_executor,
        hooks={retries.explain_failure},
    )
    return dg.Definitions(
        assets,
        jobs=[job],
        schedules=schedules,
        sensors=[inbox.sensor(target), retries.sensor(target)],
        resources={keys.resource: run_resource(project)},
    )
