"""The Dagster definitions of one home. Assets are thin: the work is in `stdm.pipeline`."""

from pathlib import Path

import dagster as dg

from stdm.defs import delivery, warehouse
from stdm.defs.resources import Keys, run_resource
from stdm.home import Home
from stdm.warehouse.project import Project

JOB_NAME = "stdm_run"


def definitions(home: Path | str, key_prefix: str | None = None) -> dg.Definitions:
    """The assets, checks and job of a home, to load alone or to merge into a team's own."""
    project = Project(Home.at(home))
    keys = Keys(key_prefix)
    assets = [*delivery.assets(keys, project.home), *warehouse.assets(keys, project)]
    job = dg.define_asset_job(
        keys.name(JOB_NAME),
        selection=assets,
        description="Land, guard, build and publish.",
        # One process holds the home's lock from the first stage to the last.
        executor_def=dg.in_process_executor,
    )
    return dg.Definitions(assets, jobs=[job], resources={keys.resource: run_resource(project)})
