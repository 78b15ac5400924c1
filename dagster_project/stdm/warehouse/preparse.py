"""A home's first dbt parse, in a process of its own while the caller does its slow imports."""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from stdm.home import Home
from stdm.warehouse.project import Project


@contextmanager
def in_background(home: Home) -> Iterator[None]:
    """It only fills dbt's cache, so a failure is left for the caller's own parse to report."""
    if Project(home).parse_cache.exists():
        yield
        return
    command = [sys.executable, "-P", "-m", __name__, str(home.root)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        yield


if __name__ == "__main__":
    gc.disable()
    Project(Home.at(sys.argv[1])).manifest  # noqa: B018
    gc.freeze()
