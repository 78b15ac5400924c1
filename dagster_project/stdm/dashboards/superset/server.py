"""One home's Superset, from start to stop."""

import logging
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from stdm.common.errors import StdmError
from stdm.dashboards.superset import bundle, connection, environment
from stdm.home import Home
from stdm.warehouse.profile import PASSWORD_VARIABLE

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
USER = "admin"

_HOSTED = Path(__file__).with_name("hosted")


class Server:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.state / "superset"
        self._log_file = home.logs / "superset.log"
        self.password_file = self._folder / "password"

    @contextmanager
    def running(self, environment_folder: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
        """Gives the process once it has imported the dashboards and is listening."""
        content = bundle.pack(self._home, connection.to_home(self._home))
        with self._alone():
            (self._folder / "bundle.zip").write_bytes(content)
            _make_secret(self.password_file)
            _make_secret(self._folder / "secret-key")
            self._log_file.write_bytes(b"")
            python = environment.install(environment_folder, self._log_file)
            log.info("Starting Superset for %s", self._home.root)
            with self._start(python, port) as process:
                try:
                    if not (process.stdout and process.stdout.readline()):
                        raise self.failure(process.wait())
                    yield process
                finally:
                    # It is one process, and SQLite rolls back whatever it was writing.
                    process.terminate()
                    process.wait()

    def failure(self, status: int) -> StdmError:
        return StdmError(f"Superset stopped with status {status}. {self._log_file} says why.")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._home.create()
        self._folder.mkdir(mode=0o700, exist_ok=True)
        try:
            held = FileLock(self._folder / "lock").acquire(blocking=False)
        except Timeout:
            raise StdmError(
                f"Another `stdm superset` already serves {self._home.root}. "
                "Use that one, or stop it first."
            ) from None
        with held:
            yield

    def _start(self, python: Path, port: int) -> subprocess.Popen[bytes]:
        # The org's credentials are no business of Superset's, nor are another Superset's settings.
        foreign = ("STDM_", "SUPERSET_", "FLASK_", "PYTHON")
        variables = {
            name: text for name, text in os.environ.items() if not name.startswith(foreign)
        }
        warehouse = self._home.settings.warehouse
        if warehouse.is_trino and (password := os.environ.get(PASSWORD_VARIABLE)):
            variables |= {PASSWORD_VARIABLE: password, "STDM_TRINO_URL": warehouse.url}
        variables["SUPERSET_HOME"] = str(self._folder)
        variables["SUPERSET_CONFIG_PATH"] = str(_HOSTED / "settings.py")
        with self._log_file.open("ab") as output:
            return subprocess.Popen(
                [python, "-P", _HOSTED / "main.py", HOST, str(port), USER],
                env=variables,
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                # Ctrl-C reaches only us.
                start_new_session=True,
            )


def _make_secret(path: Path) -> None:
    path.touch(mode=0o600)
    if not path.read_text(encoding="utf-8").strip():
        path.write_text(secrets.token_urlsafe(32), encoding="utf-8")
