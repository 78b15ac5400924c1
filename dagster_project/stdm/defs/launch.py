"""Running the job in this process, as the command line does."""

import warnings

import dagster as dg

from stdm.alerts import watch
from stdm.defs import JOB_NAME, definitions
from stdm.defs.resources import Keys, run_config, run_tags
from stdm.home import Home
from stdm.pipeline import Request


def execute(home: Home, request: Request) -> dg.ExecuteInProcessResult:
    warnings.filterwarnings("ignore", category=dg.BetaWarning)
    with watch.starting(home):
        job = definitions(home.root).resolve_job_def(JOB_NAME)
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    config = run_config(Keys(None), request) | quiet
    with dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}) as instance:
        try:
            return job.execute_in_process(config, instance, tags=run_tags(home, request))
        except dg.DagsterResourceFunctionError as error:
            raise error.user_exception from None
