"""The Dagster definitions of one home. Assets are thin: the work is in `stdm.pipeline`."""

import os
import re
import warnings
from pathlib import Path

import dagster as dg

from stdm.alerts import watch
from stdm.common.errors import UsageError
from stdm.defs import assets, automation
from stdm.defs.instance import COMMAND_TAGS, Instance
from stdm.defs.resources import Keys, run_config, run_resource, run_tags
from stdm.home import Home
from stdm.pipeline.state import Run
from stdm.warehouse.project import Project

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def definitions(home: Path | str, key_prefix: str | None = None) -> dg.Definitions:
    """The assets, checks, job, schedule and sensors of a home, to load alone or to merge.

    `key_prefix` goes before every key and name. Give each home in a deployment its own.
    """
    if key_prefix and not re.fullmatch(r"[A-Za-z_]\w*", key_prefix, re.ASCII):
        raise UsageError(f"key_prefix {key_prefix!r} must be a name such as 'emea' or 'org_2'.")
    return _definitions(Project(Home.at(home)), Keys(key_prefix))


@dg.definitions
def defs() -> dg.Definitions:
    """What `stdm up` and `dagster dev` load: the home in STDM_HOME, or the default one."""
    # Runs from the asset graph bypass our job. They too must keep the lock in one process.
    one_process = dg.Definitions(executor=dg.in_process_executor)
    home = Home.at(os.environ.get("STDM_HOME") or "data")
    with watch.starting(home):
        return dg.Definitions.merge(definitions(home.root), one_process)


def execute(run: Run) -> dg.ExecuteInProcessResult:
    """Run the job in this process and in the home's history, as the command line does."""
    warnings.filterwarnings("ignore", category=dg.BetaWarning)
    keys = Keys(None)
    with run.stage("reading the settings and models"):
        job = _definitions(run.project, keys, run).resolve_job_def(keys.job)
    with Instance(run.home).for_command(run) as instance:
        tags = run_tags(run.home, run.request) | COMMAND_TAGS
        return job.execute_in_process(_QUIET | run_config(keys, run.request), instance, tags=tags)


def _definitions(project: Project, keys: Keys, begun: Run | None = None) -> dg.Definitions:
    target = automation.Target(project.home.root, keys)
    # First, so that a wrong cron is refused before dbt's slow parse.
    schedule = automation.schedule(target)
    built = assets.warehouse(keys, project)
    steps = [*assets.delivery(keys, project.home), built, *assets.after_publishing(keys)]
    job = dg.define_asset_job(
        keys.job,
        # The steps still run and report every check: see `stdm.defs.checks`.
        selection=dg.AssetSelection.assets(*steps).without_checks(),
        description="Land, guard, build and publish.",
        # One process holds the home's lock from the first stage to the last.
        executor_def=dg.in_process_executor,
        hooks={automation.explain_failure},
    )
    sensors = (automation.inbox_sensor, automation.retry_sensor, automation.freshness_sensor)
    return dg.Definitions(
        [*steps, *assets.dashboards(keys, built)],
        jobs=[job],
        schedules=[schedule],
        sensors=[sensor(target) for sensor in sensors],
        resources={keys.resource: run_resource(project, keys, begun)},
    )
