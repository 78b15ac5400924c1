"""Running the job in this process, as the command line does."""

import warnings

import dagster as dg

from stdm.defs import JOB_NAME, definitions_of
from stdm.defs.resources import Keys, run_tags
from stdm.pipeline.stages import Run

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def execute(run: Run) -> dg.ExecuteInProcessResult:
    warnings.filterwarnings("ignore", category=dg.BetaWarning)
    keys = Keys(None)
    with run.stage("reading the settings and models"):
        job = definitions_of(run.project, keys).resolve_job_def(JOB_NAME)
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        return job.execute_in_process(
            _QUIET, instance, tags=run_tags(run.home, run.request), resources={keys.resource: run}
        )
