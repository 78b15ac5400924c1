"""Dagster's three servers for one home, from start to stop."""

import logging
import os
import socket
import time
from typing import NoReturn

from stdm.defs.instance import LOCATION, Instance
from stdm.defs.processes import Children
from stdm.defs.watching import Watcher, describe_schedule
from stdm.home import Home

log = logging.getLogger(__name__)


def serve(home: Home, host: str, port: int) -> NoReturn:
    """Serve until interrupted, or until a server dies. No other `stdm up` may have the home."""
    url = f"http://{host}:{port}"
    watcher = Watcher(home, url)
    when = describe_schedule(home)
    instance = Instance(home)
    code_port = _free_port(host)
    instance.configure(host, code_port)
    instance.fail_abandoned_runs()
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
            *("--module-name", "stdm.defs.location", "--location-name", LOCATION),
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
            watcher.look()
            time.sleep(1)
    finally:
        children.stop()
        instance.fail_abandoned_runs()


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
