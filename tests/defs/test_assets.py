"""Every button of Dagster's UI, pressed on real homes."""

import os
from unittest import mock

import dagster as dg
import pytest

from stdm.alerts import heartbeat
from stdm.catalog import TABLES
from stdm.common.errors import StdmError
from stdm.defs import definitions
from stdm.defs.instance import Instance
from tests.alerts.conftest import webhook as webhook
from tests.rows import step
from tests.support import SAMPLE, SAMPLE_NOW, export, marts, query, run, stdm

pytestmark = pytest.mark.slow

CONFIG = {
    "resources": {"stdm": {"config": {"as_of": SAMPLE_NOW}}},
    "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
}
# One asset of each step, and both of the last.
ALONE = ["delivery/landed", "delivery/checked", "lake/steps", "fct_turns"]
ALONE += ["upkeep", "report", "postgres", "notify"]


def the_job():
    return definitions(os.environ["STDM_HOME"]).resolve_job_def("stdm_run")


@pytest.fixture
def pings(monkeypatch):
    monkeypatch.setattr(heartbeat, "ping", ping := mock.Mock())
    return ping


@pytest.fixture
def job(built_home, monkeypatch):
    monkeypatch.setenv("STDM_HOME", str(built_home.root))
    return the_job()


def materialize(job, *names):
    """With no names, everything."""
    keys = [dg.AssetKey.from_user_string(name) for name in names] or None
    return job.execute_in_process(CONFIG, asset_selection=keys, raise_on_error=False)


def made(result):
    return {e.asset_key.to_user_string() for e in result.get_asset_materialization_events()}


def last_run(home):
    return stdm(home, "status", "--format", "json").json()[0]


def hold_a_delivery(home):
    export(home.inbox / "narrow", {"steps": [step("new", "turn")]}, without=["error"])


def test_lineage_is_unbroken_from_the_delivery_to_every_mart_and_dashboard(built_home):
    graph = definitions(built_home.root, key_prefix="emea").resolve_asset_graph()

    def upstream(*path):
        return graph.get_ancestor_asset_keys(dg.AssetKey(["emea", *path]))

    assert {dg.AssetKey(["emea", "lake", name]) for name in TABLES} <= upstream("warehouse")
    for mart in marts(built_home):
        assert dg.AssetKey(["emea", "delivery", "landed"]) in upstream(mart)
    assert dg.AssetKey(["emea", "fct_errors"]) in upstream("dashboards", "errors")
    blocks = {key.name: graph.get_check_spec(key).blocking for key in graph.asset_check_keys}
    assert (blocks["required_columns"], blocks["optional_columns"]) == (True, False)


def test_a_command_is_in_the_history_with_what_it_really_did(built_home):
    assert stdm(built_home, "run", SAMPLE, "--as-of", "2027-01-03T06:00:00Z").status == 0

    with Instance(built_home).open() as instance:
        (ran,) = instance.get_runs()
        events = [entry.dagster_event for entry in instance.all_logs(ran.run_id)]
    assert (ran.job_name, ran.is_success) == ("stdm_run", True)
    data = [(each.event_type_value, each.event_specific_data) for each in events if each]
    assets = {
        each.materialization.asset_key.path[-1]: each.materialization.metadata
        for kind, each in data
        if kind == "ASSET_MATERIALIZATION"
    }
    assert {"landed", "checked", "warehouse", "notify", *TABLES, *marts(built_home)} <= set(assets)
    assert "postgres" not in assets
    turns = assets["fct_turns"]
    assert turns["dagster/row_count"].value == len(query(built_home, "from fct_turns"))
    types = {column.name: column.type for column in turns["dagster/column_schema"].schema.columns}
    assert (types["turn_id"], types["started_at"]) == ("VARCHAR", "TIMESTAMP")
    checks = [each for kind, each in data if kind == "ASSET_CHECK_EVALUATION"]
    assert {"checked", "fct_turns"} <= {check.asset_key.path[-1] for check in checks}
    assert [check.check_name for check in checks if not check.passed] == ["fresh_rows"]


def test_a_rebuild_does_not_end_a_failure_to_land(built_home, webhook, pings):
    with mock.patch("stdm.ingest.intake.land_inbox", side_effect=StdmError("It broke.")):
        assert stdm(built_home, "run", "--as-of", SAMPLE_NOW).status == 1
    rebuilt = stdm(built_home, "rebuild", "--as-of", SAMPLE_NOW)
    assert (rebuilt.status, webhook.titles, pings.call_count) == (0, ["Alert: failed run"], 0)
    assert "a run failed while landing rows" in rebuilt.err

    run(built_home)
    assert (webhook.titles[1:], pings.call_count) == (["Resolved: failed run"], 1)


def test_no_asset_alone_ends_a_failure_and_the_whole_job_does(built_home, job, webhook, pings):
    with mock.patch("stdm.ingest.intake.land_inbox", side_effect=StdmError("It broke.")):
        assert not materialize(job).success
    failed = last_run(built_home)
    assert failed["state"] == "failed"

    for name in ALONE:
        result = materialize(job, name)
        assert result.success
        assert (name in made(result)) == (name != "postgres")
        assert last_run(built_home) == failed
    assert (webhook.titles, pings.call_count) == (["Alert: failed run"], 0)
    assert query(built_home, "select status from fct_incidents") == [{"status": "open"}]

    checks = materialize(job).get_asset_check_evaluations()
    assert last_run(built_home)["state"] == "published"
    assert (webhook.titles[1:], pings.call_count) == (["Resolved: failed run"], 1)
    # Nothing was delivered, so no rule of the guard ran.
    assert "checked" not in {each.asset_key.path[-1] for each in checks}


def test_no_button_turns_a_refused_run_green(built_home, job, webhook, pings):
    hold_a_delivery(built_home)
    with Instance(built_home).open() as instance:
        repeatable = dg.reconstructable(the_job)
        with dg.execute_job(repeatable, instance, run_config=CONFIG) as first:
            failed = [each for each in first.get_asset_check_evaluations() if not each.passed]
        assert [(c.check_name, c.severity.value) for c in failed] == [("required_columns", "ERROR")]
        # Dagster would show each planned check as failed.
        plans = dg.DagsterEventType.ASSET_CHECK_EVALUATION_PLANNED
        assert not instance.all_logs(first.run_id, of_type=plans)
        refused = last_run(built_home)
        assert refused["state"] == "refused"

        options = dg.ReexecutionOptions.from_failure(first.run_id, instance)
        with dg.execute_job(repeatable, instance, reexecution_options=options) as again:
            assert [each.step_key for each in again.get_step_failure_events()] == ["admit"]

    failing = [name for name in ALONE[1:] if not materialize(job, name).success]
    assert failing == ["lake/steps", "notify"]
    assert materialize(job, "delivery/landed").success
    assert last_run(built_home) == refused
    assert (webhook.titles, pings.call_count) == (["Alert: blocked run"], 0)
    assert not query(built_home, "from fct_steps where step_id = 'new'")


def test_a_selection_from_before_a_new_model_builds_it_and_shows_its_one_failed_test(
    built_home, job, pings
):
    known = [key.to_user_string() for key in job.asset_layer.executable_asset_keys]
    (models := built_home.dbt / "models").mkdir(parents=True)
    (models / "mine.sql").write_text("select session_id from {{ ref('fct_turns') }}")
    assert "mine" in made(materialize(the_job(), *known))
    assert pings.call_count == 1

    (models / "mine.yml").write_text(
        "models: [{name: mine, columns: [{name: session_id, data_tests: [unique]}]}]"
    )
    checks = materialize(the_job()).get_asset_check_evaluations()
    assert [each.check_name for each in checks if not each.passed] == ["unique_mine_session_id"]
    assert (last_run(built_home)["state"], pings.call_count) == ("refused", 1)


def test_a_damaged_history_stops_no_run(built_home):
    (built_home.dagster / "history").mkdir(parents=True)
    (built_home.dagster / "history" / "runs.db").write_text("no database " * 100)
    hold_a_delivery(built_home)
    result = stdm(built_home, "run")
    assert (result.status, "this run is not kept in" in result.err) == (3, True)
