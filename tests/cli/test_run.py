import re
import tomllib

import pytest

from stdm.home import settings
from stdm.sample import SMALL_RECIPE
from tests.rows import step
from tests.support import SAMPLE, SAMPLE_NOW, export, marts, query, stdm

STEPS = SAMPLE / "ssot__AiAgentInteractionStep__dlm.csv"


def test_bad_input_gets_one_message_and_leaves_the_marts_alone(built_home, tmp_path):
    published = marts(built_home)
    (tmp_path / "cut.csv").write_bytes(STEPS.read_bytes()[:20_000])
    (tmp_path / "empty.csv").touch()
    export(tmp_path / "narrow", {"steps": [step("new", "turn")]}, without=["error"])
    cases = [
        ("absent.csv", 2, "absent.csv does not exist"),
        ("cut.csv", 3, "Refused .*cut.csv: .* cut short"),
        ("empty.csv", 3, "Refused .*empty.csv: it is empty"),
        ("narrow", 3, "has no ssot__ErrorMessageText__c, so errors would read as zero"),
    ]
    for name, status, message in cases:
        result = stdm(built_home, "run", tmp_path / name)
        assert result.status == status
        assert len(re.findall(message, result.err)) == 1, result.err
        assert marts(built_home) == published

    items = stdm(built_home, "status", "--format", "json").json()
    assert ("required_columns", "blocked") in [(item["name"], item["state"]) for item in items]
    held = stdm(built_home, "deliveries", "--format", "json").json()[0]
    accepted = stdm(built_home, "deliveries", "accept", held["delivery"])
    assert (accepted.status, "Accepted despite its checks" in accepted.err) == (0, True)
    assert query(built_home, "select session_id from fct_steps where step_id = 'new'") == [
        {"session_id": None}
    ]
    logged = (
        "select status, verdict from log_checks where source_column = 'ssot__ErrorMessageText__c'"
    )
    assert {"status": "admitted", "verdict": "blocked"} in query(built_home, logged)
    assert query(built_home, "select row_count from log_deliveries where delivery = 4") == [
        {"row_count": 1}
    ]
    items = stdm(built_home, "status", "--format", "json").json()
    assert [(i["name"], i["rows"]) for i in items if i["state"] == "waiting"] == [("steps", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "UTC"', "no setting `timezone`"),
        ('time_zone = "Mars/Olympus"', "'Mars/Olympus' is not a zone name"),
        ('[escalation]\nactions = "Transfer"', "escalation.actions"),
        ("[alerts]\nkeep_text_days = 9", "move it above the first"),
        ("keep_text_days = ", "line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_named(home, text, message):
    home.create()
    home.settings_file.write_text(text)
    result = stdm(home, "run")
    assert result.status == 2
    assert re.search(message, result.err)


def test_init_writes_settings_that_load_with_every_line_switched_on(home):
    assert stdm(home, "init").status == 0
    switched_on = re.sub(r"(?m)^# (\w+ = |\[\[)", r"\1", home.settings_file.read_text())
    home.settings_file.write_text(switched_on)
    assert settings.load(home.settings_file).keep_text_days == 90
    assert set(tomllib.loads(switched_on)) == set(settings.Settings.__struct_fields__)
    stdm(home, "init")
    assert home.settings_file.read_text() == switched_on


def test_the_demo_does_not_overwrite_a_real_home(built_home):
    assert stdm(built_home, "demo").status == 2
    assert built_home.warehouse.exists()


@pytest.mark.slow
def test_a_second_demo_keeps_the_users_settings_and_nothing_of_the_first(home, monkeypatch):
    monkeypatch.setattr("stdm.sample.demo_recipe", lambda _: SMALL_RECIPE)
    home.create()
    for name in (".demo", "lake/manifest.json"):
        (home.root / name).parent.mkdir(exist_ok=True)
        (home.root / name).write_text("of the first")
    home.settings_file.write_text('session_variables = ["customer_tier"]')

    assert stdm(home, "demo").status == 0

    assert query(home, "select 1 from fct_sessions where var_customer_tier is not null")


def test_a_reader_points_to_the_demo_and_then_to_a_rebuild(home):
    (home.root / "demo").mkdir(parents=True)
    assert f"such as {home.root / 'demo'}" in stdm(home, "findings").err

    home.lake.mkdir()
    assert "After a restore, use `stdm rebuild`" in stdm(home, "findings").err


def test_status_calls_only_watched_tables_fresh(sample_home):
    items = stdm(sample_home, "status", "--as-of", SAMPLE_NOW, "--format", "json").json()

    states = {item["name"]: item["state"] for item in items if item["kind"] == "table"}
    assert (states["steps"], states["tags"]) == ("fresh", "loaded")
