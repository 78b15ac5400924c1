"""What the first release stored opens whole. The expected values are read from its own files."""

import json
import shutil

import duckdb
import pytest

from stdm.catalog import TABLES
from stdm.home import Home
from tests.support import deliver, lake_rows, query, stdm
from tests.upgrade import released
from tests.upgrade.write_home import FORGOTTEN_SESSION, NOW, TRACED_SESSION

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def before(once):
    return Home(once("format-1", released.unpack))


@pytest.fixture(scope="module")
def after(once):
    def upgrade(root):
        result = stdm(released.unpack(root), "rebuild", "--as-of", NOW)
        assert "Published" in result.err, result.err

    return Home(once("format-1-upgraded", upgrade))


def stored_rows(home, table, columns):
    parts = json.loads((home.lake / "manifest.json").read_text())["parts"]
    paths = [str(home.lake / part["path"]) for part in parts if part["table"] == table]
    rows = duckdb.read_parquet(paths, union_by_name=True)
    return rows.select(*(f'"{name}"' for name in columns or rows.columns)).order("all")


@pytest.mark.parametrize("command", ["sessions", "intents", "report"])
def test_before_the_first_run_a_command_that_needs_new_columns_says_to_rebuild(before, command):
    result = stdm(before, command)
    assert (result.status, "`stdm rebuild`" in result.err) == (1, True)


def test_every_stored_cell_is_kept(before, after):
    for table in TABLES.values():
        if (before.lake / table.name).exists():
            had = stored_rows(before, table.name, []).columns
            columns = [name for name in had if name in table] + ["_key", "_source", "_row"]
            expected = stored_rows(before, table.name, columns).fetchall()
            assert stored_rows(after, table.name, columns).fetchall() == expected, table.name


@pytest.mark.parametrize(
    "sql",
    [
        "select session_id, agent_name, outcome, turn_count from fct_sessions",
        "select turn_id, topic, duration_ms, ttfr_ms, error_count from fct_turns",
        "select step_id from fct_errors",
        "select sum(credits) from fct_charges",
        "select sum(total_tokens) from fct_llm_calls",
    ],
)
def test_the_numbers_stay_also_on_days_whose_text_is_dropped(before, after, sql):
    expected = query(before, f"{sql} order by all")
    assert expected
    assert query(after, f"{sql} order by all") == expected


def test_the_incidents_stay_open_and_their_messages_are_still_owed(before, after):
    def alerts(home):
        items = stdm(home, "status", "--as-of", NOW, "--format", "json").json()
        kinds = ("alert", "message")
        return [(i["kind"], i["name"], i["state"]) for i in items if i["kind"] in kinds]

    stored = json.loads((before.state / "alerts.json").read_text())["incidents"]
    spike = next(incident["id"] for incident in stored if incident["agent"])
    assert {("alert", spike, "open"), ("message", spike, "undelivered")} <= set(alerts(after))


def test_the_held_delivery_is_still_held_with_its_rows(after):
    held, _ = stdm(after, "deliveries", "--format", "json").json()
    assert (held["status"], held["rows"]) == ("held", 400)


def test_the_traced_conversation_can_be_read(after):
    assert "Is my bike ready?" in stdm(after, "session", TRACED_SESSION).out


def test_the_forgotten_session_stays_out_when_it_is_delivered_again(after, home):
    shutil.copytree(after.root, home.root)
    export = home.inbox / "export"
    assert FORGOTTEN_SESSION in (export / "ssot__AiAgentSession__dlm.csv").read_text()
    deliver(home, export)
    assert {"session_id": FORGOTTEN_SESSION} not in lake_rows(home, "sessions", "session_id")


def test_the_first_release_would_refuse_the_upgraded_lake(after):
    """It would drop the fields that it does not know."""
    assert json.loads((after.lake / "manifest.json").read_text())["format_version"] > 1
