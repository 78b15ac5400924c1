"""Child processes that share one log, and that stop together with everything they started.

Each runs this file as a script, which calls one of Dagster's commands.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from logging.handlers import RotatingFileHandler
from pathlib import Path

from stdm.common.errors import StdmError

GRACE_SECONDS = 10

Process = subprocess.Popen[bytes]


class Children:
    def __init__(self, environment: Mapping[str, str], log_file: Path) -> None:
        self._environment = environment
        self._log_file = log_file
        self._log = RotatingFileHandler(log_file, "a", 5_000_000, backupCount=1, encoding="utf-8")
        self._running: dict[str, Process] = {}

    def start(self, command: str, *arguments: object) -> None:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__, command, *map(str, arguments)],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # In a group of its own, one signal reaches all that it started, and Ctrl-C only us.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._running[command] = process
        threading.Thread(target=self._copy_to_log, args=[process.stdout], daemon=True).start()

    def require_alive(self) -> None:
        for command, process in self._running.items():
            if (status := process.poll()) is not None:
                raise StdmError(
                    f"{command} stopped with status {status}. {self._log_file} says why."
                )

    def stop(self) -> None:
        for process in self._running.values():
            _interrupt(process)
        deadline = time.monotonic() + GRACE_SECONDS
        for process in self._running.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
            _kill(process)
            process.wait()
        self._log.close()

    def _copy_to_log(self, output: Iterable[bytes]) -> None:
        for line in output:
            self._log.handle(logging.makeLogRecord({"msg": line.decode(errors="replace").rstrip()}))


if sys.platform == "win32":

    def _interrupt(process: Process) -> None:
        with suppress(OSError):
            process.send_signal(signal.CTRL_BREAK_EVENT)

    def _kill(process: Process) -> None:
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)

else:

    def _interrupt(process: Process) -> None:
        _signal_group(process, signal.SIGINT)

    def _kill(process: Process) -> None:
        _signal_group(process, signal.SIGKILL)

    def _signal_group(process: Process, number: int) -> None:
        # For a group that has ended, macOS says that we lack permission.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)


def _stop_when_orphaned(parent: int) -> None:
    # Windows goes on reporting a dead parent, so there is nothing to watch there.
    if sys.platform != "win32":
        while os.getppid() == parent:
            time.sleep(1)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_stop_when_orphaned, args=[os.getppid()], daemon=True).start()
    sys.argv = sys.argv[1:]
    # Not from the PATH, on which `uv tool install` and pipx put only `stdm`.
    entry_points(group="console_scripts")[sys.argv[0]].load()()
