"""Showing the pipeline's own state to every reader, also when the marts are not published.

The caller holds the home's lock.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from stdm.alerts import receivers
from stdm.alerts.watch import Watch
from stdm.common.errors import StdmError
from stdm.dashboards import report
from stdm.home import Home, last_run
from stdm.lake.store import Lake
from stdm.publishing import postgres
from stdm.warehouse import build, logs, reader
from stdm.warehouse.engine import engine_of
from stdm.warehouse.logs import RunStatus
from stdm.warehouse.project import Project

log = logging.getLogger(__name__)


def of_last_run(home: Home) -> RunStatus:
    """With the lock in other hands, a run that is still unfinished was killed."""
    if (run := last_run.load(home)) is None:
        return RunStatus(None, None)
    return RunStatus(run.started_at, "killed" if run.outcome == "unfinished" else run.outcome)


def publish(home: Home, now: datetime, run: RunStatus | None = None) -> None:
    """Replace the logs and incidents wherever the marts are read, and change no mart.

    It only warns of a failure, so that the error of the run itself stays the one that is raised.
    """
    with _warning_of(home.warehouse.name):
        if (published := reader.published(home)) is None:
            return
        lake, run = Lake.open(home), run or of_last_run(home)
        with build.amending(home) as con:
            logs.record(con, lake)
            logs.record_status(con, lake, now, run, has_new_marts=False)
            Watch.load(home, now).write_mart(con, ending=None)
        with _warning_of(home.report.name):
            report.refresh(home)
        with _warning_of("Iceberg"):
            engine_of(Project(home), lake).publish_state(published)
        with _warning_of("PostgreSQL"):
            if not receivers.is_demo(home):
                postgres.publish_state(lake)


@contextmanager
def _warning_of(place: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Another library's message can quote a row.
        is_safe = isinstance(error, StdmError | OSError)
        cause = str(error).partition("\n")[0] if is_safe else type(error).__name__
        log.warning("Warning: the pipeline's state did not reach %s: %s", place, cause)
