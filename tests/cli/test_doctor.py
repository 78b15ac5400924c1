import json
import sys
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
import typer

from stdm.catalog import TABLES
from stdm.cli import run
from stdm.home import settings
from stdm.lake.pull_state import PullState
from stdm.sources.data360 import sf_cli
from tests.standin import Fault, refusal
from tests.support import files_holding, stdm

STEPS_DMO = "ssot__AiAgentInteractionStep__dlm"


@pytest.fixture
def busy_org(org):
    """Two rows in each core table, of an hour ago."""
    time = datetime.now(UTC) - timedelta(hours=1)
    core = [table for table in TABLES.values() if table.is_core]
    org.load({t.name: [{t.key: key, t.time: time} for key in "ab"] for t in core})
    return org


@pytest.fixture
def pulls(busy_org, monkeypatch):
    """Stands in for the run, in a shell whose `sf` is logged in to the org as `acme`."""

    def sf(arguments):
        if "acme" not in arguments:
            return {"status": 1, "message": "No such alias"}
        token = busy_org.login.issue(busy_org.org_id)
        return {"result": {"accessToken": token, "instanceUrl": busy_org.url}}

    monkeypatch.delenv("STDM_ORG_URL")
    monkeypatch.setattr(sf_cli, "_run", sf)
    monkeypatch.setattr(run, "execute", execute := mock.Mock())
    return execute


def doctor(home):
    """The exit status, and each step that did not pass as "state: detail"."""
    result = stdm(home, "doctor", "--format", "json")
    rows = (row for row in reversed(json.loads(result.out)) if row["state"] != "passed")
    return result.status, {row["step"]: f"{row['state']}: {row['detail']}" for row in rows}


def belongs_to(home, org_id):
    home.create()
    with PullState.changing(home) as state:
        state.org_id, state.data_space = org_id, "default"


def test_healthy_org_passes_every_step_and_leaves_no_files(home, busy_org):
    assert doctor(home) == (0, {})
    assert not home.root.exists()


def test_without_an_org_it_says_how_to_set_one_up(home, monkeypatch):
    monkeypatch.delenv("STDM_ORG_URL", raising=False)
    result = stdm(home, "doctor")
    assert result.status == 2
    assert "stdm init --org" in result.err


def test_refused_sign_in_exits_1_and_checks_nothing_else(home, org):
    org.login.client_secret = "rotated"
    status, found = doctor(home)
    assert status == 1
    assert "STDM_CLIENT_SECRET" in found.pop("sign-in")
    assert {text.split(":")[0] for text in found.values()} == {"not checked"}


def test_another_orgs_home_is_refused_before_any_query(home, org):
    belongs_to(home, "00DXk000009else")
    status, found = doctor(home)
    assert (status, org.statements) == (2, [])
    assert "00DXk000009else" in found["home"]


def test_user_who_may_not_query_is_told_the_permission_set(home, org):
    org.script("query-sql", refusal(403, "INSUFFICIENT_ACCESS", "No"))
    status, found = doctor(home)
    assert status == 3
    assert "Data Cloud User" in found["permission"]


def test_unknown_data_space_is_answered_with_those_there_are(home, org):
    stdm(home, "init", "--data-space", "apac")
    status, found = doctor(home)
    assert status == 3
    assert "no data space apac, only: default" in found["data space"]


def test_independent_faults_are_all_reported_in_one_walk(home, busy_org):
    busy_org.package_version = (1, 129)
    busy_org.db.execute("drop table ssot__AiAgentSession__dlm")
    del busy_org.mappings[STEPS_DMO]["AiAgentInteractionStep__dll"]["name__c"]
    status, found = doctor(home)
    assert (status, found.keys()) == (3, {"package", "tables", "mappings"})
    assert "AiAgentSession__dll is there but ssot__AiAgentSession__dlm is not" in found["tables"]


def test_quiet_org_and_hidden_metadata_do_not_fail(home, org):
    org.faults = {Fault.FORBIDDEN_METADATA}
    status, found = doctor(home)
    assert status == 0
    assert found["recent rows"].startswith("warned: AiAgentSession has no recent rows")
    assert found["package"].startswith("not checked")


def test_init_without_a_terminal_only_prints_the_command(home, busy_org, pulls):
    result = stdm(home, "init", "--org", "acme")
    assert (result.status, pulls.call_count) == (0, 0)
    assert "The last 30 days hold about 10 rows" in result.err
    assert "stdm run --home" in result.err
    assert not any(files_holding(home.root, secret) for secret in busy_org.secrets)


@pytest.mark.parametrize("is_accepted", [True, False])
def test_init_pulls_only_when_the_offer_is_accepted(home, pulls, monkeypatch, is_accepted):
    monkeypatch.setattr(sys, "stdin", mock.Mock(isatty=lambda: True))
    monkeypatch.setattr(typer, "confirm", lambda *_, **__: is_accepted)
    assert stdm(home, "init", "--org", "acme").status == 0
    assert pulls.called is is_accepted


def test_init_keeps_the_rest_of_the_settings(home, pulls):
    home.create()
    before = '# Ours.\ntime_zone = "Asia/Tokyo"\n\n[org]\nsf_alias = "old"\ncompare_days = 7\n'
    home.settings_file.write_text(before)
    assert stdm(home, "init", "--org", "acme", "--yes").status == 0
    assert home.settings_file.read_text() == before.replace("old", "acme")
    assert pulls.call_args.args[0].settings.org.sf_alias == "acme"


def test_any_name_is_written_as_one_toml_string(home):
    name = 'a", memory_mb = 1 # \\'
    stdm(home, "init", "--data-space", name)
    assert stdm(home, "init", "--data-space", "two\nlines").status == 2
    assert settings.load(home.settings_file).org.data_space == name


def test_init_does_not_pull_from_a_broken_org(home, busy_org, pulls):
    busy_org.package_version = (1, 100)
    assert stdm(home, "init", "--org", "acme", "--yes").status == 3
    assert not pulls.called


def test_mistyped_alias_leaves_a_working_home_as_it_was(home, busy_org, pulls):
    stdm(home, "init", "--org", "acme")
    belongs_to(home, busy_org.org_id)
    assert stdm(home, "init", "--org", "acne").status == 1
    assert settings.load(home.settings_file).org.sf_alias == "acme"
