import shutil
from datetime import timedelta

import pytest

from stdm.common.errors import DataRefusedError
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.sample import NOT_SET, generate
from stdm.warehouse import home_models, project, reader, scope
from tests.dealing import END, OPTIONAL_FACTS, deal, small_org, small_recipe, stored, true_rows
from tests.support import SAMPLE_NOW, deliver, export, marts, query, run, stdm

pytestmark = pytest.mark.slow


def test_deliveries_in_any_order_and_under_any_names_end_in_the_marts_of_one_clean_build(tmp_path):
    org = small_org(seed=11)
    clean, dealt = Home(tmp_path / "clean"), Home(tmp_path / "dealt")
    for each in (clean, dealt):
        each.create()
        each.settings_file.write_text('time_zone = "Asia/Kolkata"')
    run(clean, export(tmp_path / "all", org), as_of=END)
    keyed = [row for row in org["interactions"] if row["interaction_id"] not in (None, NOT_SET)]
    wrong = [row | {"topic": "Wrong"} for row in keyed[::9] if row["topic"] not in (None, NOT_SET)]
    outdated = export(tmp_path / "outdated", {"interactions": wrong})
    deliver(dealt, outdated)
    with pytest.raises(DataRefusedError):
        deliver(dealt, export(tmp_path / "broken", {"steps": org["steps"]}, without=["error"]))
    *early, last = deal(org, tmp_path, seed=11, count=3)
    for days_before, folder in zip((3, 1), early, strict=True):
        assert "still held" in run(dealt, folder, as_of=END - timedelta(days=days_before)).err
    deliver(dealt, last, as_of=END)
    assert f"Kept the correction of {len(wrong)} rows" in run(dealt, outdated, as_of=END).err
    assert not Lake.open(dealt).manifest.held
    assert len(marts(clean)["fct_sessions"]) == len(org["sessions"])
    assert len(marts(clean)["fct_llm_calls"]) == len(org["requests"])
    assert marts(dealt) == marts(clean)
    conversations = list(generate(small_recipe(seed=11)))
    for name in OPTIONAL_FACTS:
        assert stored(dealt, name) == true_rows(conversations, name)


def test_a_run_with_nothing_new_ends_idle_sessions_and_judges_freshness(built_home):
    run(built_home, as_of="2026-10-05")
    (before,) = query(built_home, "select count(*) as n from fct_sessions where not is_ended")
    assert before["n"] > 0
    with reader.marts(built_home) as open_meanwhile:
        result = run(built_home, as_of="2026-10-20")
        still_seen = open_meanwhile.sql("select count(*) from fct_sessions where not is_ended")
        assert still_seen.fetchall() == [(before["n"],)]
    assert f": {before['n']} session" in result.err
    assert "stale data" in result.err
    assert not query(built_home, "from fct_sessions where not is_ended")


def test_a_changed_setting_rebuilds_and_says_what_moved(built_home):
    (top,) = query(built_home, "select mode(topic) as topic from fct_turns")
    built_home.settings_file.write_text(f'[escalation]\ntopics = ["{top["topic"]}"]')
    result = run(built_home)
    assert "Rebuilt because the escalation topics changed. Moved: escalation rate" in result.err
    assert not query(
        built_home,
        "from fct_turns join fct_sessions using (session_id) "
        f"where topic = '{top['topic']}' and not is_escalated",
    )


def test_dropping_old_text_changes_no_metric_even_after_a_rebuild(built_home, sample_home):
    built_home.settings_file.write_text("keep_text_days = 0")
    assert "Dropped the text" in run(built_home).err
    result = stdm(built_home, "rebuild", "--as-of", SAMPLE_NOW)
    assert "No headline number moved" in result.err
    assert marts(built_home) == marts(sample_home)


@pytest.fixture
def models(tmp_path, monkeypatch):
    """A copy of the dbt project, in use in place of ours, as a new release's would be."""
    copy = shutil.copytree(project.DIRECTORY, tmp_path / "dbt")
    for module in (project, home_models):
        monkeypatch.setattr(module, "DIRECTORY", copy)
    return copy / "models"


def test_new_models_that_fail_a_test_publish_nothing(built_home, models):
    before = marts(built_home)
    model = next(models.rglob("fct_errors.sql"))
    model.write_text(f"select once.* from ({model.read_text()}) as once, range(2)")
    result = stdm(built_home, "run")
    assert result.status == 3
    assert "fct_errors" in result.err
    assert "still shows the run of 2026-10-08 06:00 UTC" in result.err
    assert marts(built_home) == before


def test_a_build_in_several_passes_equals_one_in_a_single_pass(
    built_home, sample_home, monkeypatch
):
    lake = Lake.open(built_home)
    rows = sum(part.rows for part in lake.manifest.parts)
    monkeypatch.setattr(scope, "ROWS_PER_MB", 0.8 * rows / built_home.settings.memory_mb)
    assert len(list(scope.passes(lake, 0))) == 2
    assert stdm(built_home, "rebuild", "--as-of", SAMPLE_NOW).status == 0
    assert marts(built_home) == marts(sample_home)
