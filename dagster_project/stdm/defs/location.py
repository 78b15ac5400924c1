"""What the code server of `stdm up` loads."""

import os

import dagster as dg

from stdm.defs import definitions


@dg.definitions
def defs() -> dg.Definitions:
    # Runs from the asset graph bypass our job. They too must keep the lock in one process.
    one_process = dg.Definitions(executor=dg.in_process_executor)
    return dg.Definitions.merge(definitions(os.environ["STDM_HOME"]), one_process)
