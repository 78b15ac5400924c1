"""What `stdm up` does between starting and stopping: it follows the settings and the runs."""

import logging

import httpx

from stdm.common.errors import UsageError
from stdm.common.wording import minute
from stdm.defs import JOB_NAME
from stdm.defs.instance import LOCATION, Instance
from stdm.defs.resources import Keys
from stdm.defs.schedule import schedule
from stdm.defs.triggers import Target
from stdm.home import Home, last_run

log = logging.getLogger(__name__)

_RELOAD = f"""mutation {{
    reloadRepositoryLocation(repositoryLocationName: "{LOCATION}") {{ __typename }}
}}"""


def describe_schedule(home: Home) -> str:
    """Raises UsageError if the settings, as they are now on disk, are wrong."""
    planned = schedule(Target(home.root, Keys(None), JOB_NAME))
    return f'"{planned.cron_schedule}" ({planned.execution_timezone})'


class Watcher:
    def __init__(self, home: Home, url: str) -> None:
        self._home = home
        self._url = url
        self._settings = self._read_settings()
        self._last_run = last_run.load(home)

    def look(self) -> None:
        if (settings := self._read_settings()) != self._settings:
            self._settings = settings
            self._reload()
        if (run := last_run.load(self._home)) != self._last_run:
            self._last_run = run
            if run and run.outcome != "unfinished":
                outcome = f"{run.outcome}\n{run.message}".strip()
                log.info("Run of %s: %s", minute(run.started_at), outcome)
                Instance(self._home).drop_old_runs()

    def _read_settings(self) -> bytes:
        try:
            return self._home.settings_file.read_bytes()
        except FileNotFoundError:
            return b""

    def _reload(self) -> None:
        """Each run reads the settings for itself, but the schedule is part of the definitions."""
        try:
            when = describe_schedule(self._home)
            # A proxy named in the environment is for the org, not for our own server.
            with httpx.Client(trust_env=False, timeout=300) as client:
                client.post(f"{self._url}/graphql", json={"query": _RELOAD}).raise_for_status()
        except UsageError as error:
            log.warning("%s\nRuns fail until that is fixed.", error)
        except httpx.HTTPError as error:
            log.warning("Could not load the new schedule (%s). Restart `stdm up`.", error)
        else:
            log.info("Loaded %s again. The schedule is %s.", self._home.settings_file, when)
