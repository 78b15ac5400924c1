"""What the code server of `stdm up` loads."""

import os

import dagster as dg

from stdm.alerts import watch
from stdm.defs import definitions
from stdm.home import Home


@dg.definitions
def defs() -> dg.Definitions:
    # Runs from the asset graph bypass our job. They too must keep the lock in one process.
    one_process = dg.Definitions(executor=dg.in_process_executor)
    home = Home.at(os.environ["STDM_HOME"])
    with watch.starting(home):
        return dg.Definitions.merge(definitions(home.root), one_process)
