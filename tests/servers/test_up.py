"""The real `stdm up`, with Dagster's real daemon. Each start takes a minute or two."""

import signal
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from stdm.home import Home
from stdm.sample import Recipe, generate
from tests.support import files_holding, free_port, query, rows_by_table, stdm

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and ps")

LEAP_DAYS_ONLY = 'schedule.cron = "0 0 29 2 *"'
BACKFILL = """mutation ($days: [String!]) {
    launchPartitionBackfill(backfillParams: {
        selector: {
            partitionSetName: "stdm_run_partition_set"
            repositorySelector: {repositoryName: "__repository__", repositoryLocationName: "stdm"}
        }
        partitionNames: $days
    }) { __typename }
}"""


class Up:
    def __init__(self, home, output):
        self.port = free_port()
        self.url, self._output = f"http://127.0.0.1:{self.port}", output
        arguments = ["up", "--home", home.root, "--port", str(self.port)]
        with output.open("w") as file:
            self.process = subprocess.Popen([sys.executable, "-m", "stdm", *arguments], stderr=file)

    @property
    def said(self):
        return self._output.read_text()

    def wait_for(self, condition):
        deadline = time.monotonic() + 300
        while not (result := condition()):
            assert self.process.poll() is None, self.said
            assert time.monotonic() < deadline, self.said
            time.sleep(1)
        return result

    def ask(self, graphql, **variables):
        body = {"query": graphql, "variables": variables}
        reply = httpx.post(f"{self.url}/graphql", json=body, timeout=60, trust_env=False)
        return reply.json()["data"]

    def first_run(self):
        """Waits for its end, and gives its status, its tags and the lines of its log."""

        def ended():
            runs = self.ask("{ runsOrError { ... on Runs { results { id status endTime } } } }")
            return [run for run in runs["runsOrError"]["results"][-1:] if run["endTime"]]

        [run] = self.wait_for(ended)
        details = self.ask(
            """query ($id: ID!) { runOrError(runId: $id) { ... on Run {
                tags { key value }
                eventConnection { events { ... on LogMessageEvent { message } } }
            } } }""",
            id=run["id"],
        )["runOrError"]
        tags = {tag["key"]: tag["value"] for tag in details["tags"]}
        lines = [event["message"] for event in details["eventConnection"]["events"] if event]
        return run["status"], tags, lines

    def survivors_of(self, number):
        """Sends the signal, and gives those of the processes under this one that outlive it."""
        groups = {group for parent, group in living() if parent == self.process.pid}
        assert len(groups) == 3
        self.process.send_signal(number)
        self.process.wait(30)
        time.sleep(3 if number == signal.SIGKILL else 0.2)
        return groups & {group for _, group in living()}


def living():
    """The parent and the group of each process."""
    listed = subprocess.check_output(["ps", "-A", "-o", "ppid=,pgid=,stat="], text=True)
    rows = map(str.split, listed.splitlines())
    return [(int(parent), int(group)) for parent, group, state in rows if state[0] != "Z"]


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "o'brien #1")


@pytest.fixture
def start(home, tmp_path):
    started = []

    def up(settings):
        home.create()
        home.settings_file.write_text(settings)
        started.append(server := Up(home, tmp_path / f"up-{len(started)}.txt"))
        server.wait_for(lambda: f"Dagster is at {server.url}" in server.said)
        return server

    yield up
    for server in started:
        server.process.terminate()
        server.process.wait(30)


def fill(org, end):
    conversations = list(generate(Recipe(sessions_per_day=10, days=2, end=end, prompt_bytes=200)))
    org.load(rows_by_table(conversations))
    return {conversation.truth.session.session_id for conversation in conversations}


def published(home):
    return {row["session_id"] for row in query(home, "select session_id from fct_sessions")}


def test_the_schedule_pulls_and_publishes_and_leaves_no_secret_or_process(
    home, org, start, monkeypatch
):
    sessions = fill(org, datetime.now(UTC))
    monkeypatch.setenv("STDM_HEARTBEAT_URL", f"{org.url}/ping/secret-check-id")
    up = start('schedule.cron = "* * * * *"')

    status, tags, lines = up.first_run()
    assert (status, tags["dagster/schedule_name"]) == ("SUCCESS", "stdm_schedule")
    assert any(line.startswith("Published") for line in lines)
    assert not list(home.root.rglob(".telemetry"))
    assert published(home) == sessions
    assert "/ping/secret-check-id" in [request.path for request in org.requests]

    assert not up.survivors_of(signal.SIGTERM)
    assert up.process.returncode == 0
    assert org.login.tokens
    for secret in [*org.secrets, "secret-check-id"]:
        assert not files_holding(home.root, secret)
        assert secret not in up.said


def test_a_backfill_from_the_ui_pulls_and_publishes(home, org, start):
    end = datetime.now(UTC) - timedelta(days=60)
    sessions = fill(org, end)
    up = start(LEAP_DAYS_ONLY)
    days = [str(end.date() - timedelta(days=back)) for back in (2, 1, 0)]
    launched = up.ask(BACKFILL, days=days)["launchPartitionBackfill"]
    assert launched == {"__typename": "LaunchBackfillSuccess"}
    assert up.first_run()[0] == "SUCCESS"
    assert published(home) == sessions
    assert not up.survivors_of(signal.SIGINT)


def test_one_server_has_the_home_follows_its_files_and_is_gone_after_a_kill(home, start):
    up = start(LEAP_DAYS_ONLY)
    second = stdm(home, "up")
    assert second.status == 1
    assert f"already serves {home.root}, at {up.url}" in second.err

    home.settings_file.write_text('schedule.cron = "hourly"')
    up.wait_for(lambda: "schedule.cron 'hourly' is not" in up.said)
    home.settings_file.write_text('schedule.cron = "7 0 29 2 *"')
    crons = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules {%s} } } } }"
    up.wait_for(lambda: "7 0 29 2 *" in str(up.ask(crons % "cronSchedule")))
    (home.dbt / "models").mkdir(parents=True)
    (home.dbt / "models" / "mine.sql").write_text("select 1 as one from {{ ref('fct_turns') }}")
    up.wait_for(lambda: "'mine'" in str(up.ask("{ assetNodes { assetKey { path } } }")))
    assert not up.survivors_of(signal.SIGKILL)


def test_a_taken_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = stdm(home, "up", "--port", port)
    assert (result.status, result.err) == (
        1,
        f"Port {port} is taken. Choose another with --port.\n",
    )
