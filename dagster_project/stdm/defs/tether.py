"""A script that runs one of Dagster's commands, and stops it if `stdm up` is killed.

It finds the command in this interpreter's packages, because `uv tool install` and pipx put only
`stdm` on the PATH. It is run by its path, so that it imports nothing of ours.
"""

import os
import signal
import sys
import threading
import time
from importlib.metadata import entry_points


def _stop_when_orphaned(parent: int) -> None:
    # Windows goes on reporting a dead parent, so there is nothing to watch there.
    if sys.platform != "win32":
        while os.getppid() == parent:
            time.sleep(1)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_stop_when_orphaned, args=[os.getppid()], daemon=True).start()
    sys.argv = sys.argv[1:]
    entry_points(group="console_scripts")[sys.argv[0]].load()()
