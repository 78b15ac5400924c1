"""`stdm up`: Dagster's three servers for one home, kept in step with its settings and models."""

import logging
import os
import socket
import time
from contextlib import suppress
from typing import NoReturn

import dagster as dg
import httpx
from filelock import FileLock, Timeout

from stdm.common.errors import UsageError
from stdm.common.wording import minute
from stdm.defs.automation import Target, schedule
from stdm.defs.child_process import Children
from stdm.defs.instance import LOCATION, Instance, fail_abandoned_runs, runs_under_way
from stdm.defs.resources import Keys
from stdm.home import Home, last_run

log = logging.getLogger(__name__)

_RELOAD = f"""mutation {{
    reloadRepositoryLocation(repositoryLocationName: "{LOCATION}") {{ __typename }}
}}"""


def serve(home: Home, host: str, port: int) -> NoReturn:
    """Serve until interrupted, or until a server dies. No other `stdm up` may have the home."""
    url = f"http://{host}:{port}"
    when = _describe_schedule(home)
    instance = Instance(home)
    code_port = _free_port(host)
    instance.configure(host, code_port)
    history = instance.open()
    fail_abandoned_runs(history, of_commands=False)
    sources, shown = _sources(home), last_run.load(home)
    environment = {
        **os.environ,
        "STDM_HOME": str(home.root),
        "DAGSTER_HOME": str(instance.folder),
        "DAGSTER_DISABLE_TELEMETRY": "1",
        # gRPC would send even loopback calls through HTTPS_PROXY.
        "no_grpc_proxy": f"{host},localhost",
        "PYTHONUNBUFFERED": "1",
    }
    children = Children(environment, home.logs / "dagster.log")
    try:
        # One code server for both: left to itself, the daemon would parse dbt anew each minute.
        children.start(
            "dagster",
            *("code-server", "start", "--host", host, "--port", code_port),
            *("--module-name", "stdm.defs", "--location-name", LOCATION),
            *("--working-directory", instance.folder),
        )
        _wait_for(host, code_port, children)
        workspace = ("--workspace", instance.workspace)
        children.start("dagster-daemon", "run", *workspace, "--log-level", "warning")
        children.start("dagster-webserver", *workspace, "--host", host, "--port", port)
        _wait_for(host, port, children)
        log.info("Dagster is at %s", url)
        log.info("Runs start at %s, and when files arrive in %s. Ctrl-C stops.", when, home.inbox)
        while True:
            children.require_alive()
            if (changed := _sources(home)) != sources:
                sources = changed
                _reload(home, url)
            if (run := last_run.load(home)) != shown and run and run.outcome != "unfinished":
                shown, outcome = run, f"{run.outcome}\n{run.message}".strip()
                log.info("Run of %s: %s", minute(run.started_at), outcome)
                instance.drop_old_runs(history)
            _fail_killed_commands(home, history)
            time.sleep(1)
    finally:
        children.stop()
        fail_abandoned_runs(history, of_commands=False)
        history.dispose()


def _describe_schedule(home: Home) -> str:
    """Raises UsageError if the settings, as they are now on disk, are wrong."""
    planned = schedule(Target(home.root, Keys(None)))
    return f'"{planned.cron_schedule}" ({planned.execution_timezone})'


def _sources(home: Home) -> dict[str, int]:
    """When each file that the definitions are made from was changed."""
    found = {}
    for path in (home.settings_file, *home.dbt.rglob("*")):
        with suppress(FileNotFoundError):
            found[str(path)] = path.stat().st_mtime_ns
    return found


def _reload(home: Home, url: str) -> None:
    """Each run reads the settings and models for itself, but the UI and the schedule do not."""
    try:
        when = _describe_schedule(home)
        # A proxy named in the environment is for the org, not for our own server.
        with httpx.Client(trust_env=False, timeout=300) as client:
            client.post(f"{url}/graphql", json={"query": _RELOAD}).raise_for_status()
    except UsageError as error:
        log.warning("%s\nRuns fail until that is fixed.", error)
    except httpx.HTTPError as error:
        log.warning("Could not load the changes (%s). Restart `stdm up`.", error)
    else:
        log.info("Loaded the settings and models again. The schedule is %s.", when)


def _fail_killed_commands(home: Home, history: dg.DagsterInstance) -> None:
    """A command holds the home's lock for as long as its run is under way."""
    if runs_under_way(history, of_commands=True):
        with suppress(Timeout), FileLock(home.state / "lock", blocking=False):
            fail_abandoned_runs(history, of_commands=True)


def _free_port(host: str) -> int:
    with socket.create_server((host, 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_for(host: str, port: int, children: Children) -> None:
    while True:
        children.require_alive()
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                return
        time.sleep(0.2)
