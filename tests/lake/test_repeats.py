"""An old export that comes again does not undo a later correction."""

from datetime import timedelta

import pytest

from stdm.catalog import TABLES, Layer
from stdm.common.errors import DataRefusedError
from stdm.lake import upkeep
from stdm.lake.store import Lake
from stdm.sample import write_table
from tests.dealing import END
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows, stdm
from tests.upgrade import released

OLD = step("x", "a", input="question", error="Timed out", sub_type="flow")


def cells(home, table, column):
    return [row[column] for row in lake_rows(home, table, column)]


def tidy(home):
    """Drop all text and compact, with hashes as another DuckDB would have made them."""
    with home.lock():
        lake = Lake.open(home)
        with lake.connect() as con:
            upkeep.drop_old_text(con, lake, END.date() + timedelta(days=1), 0)
            parts = lake.parts(TABLES["steps"])
            rows = (
                f"select * replace (hash(_hash) as _hash) from {lake.scan(TABLES['steps'], parts)}"
            )
            lake.swap(parts, lake.rewrite(con, parts, rows))
        lake.commit()


@pytest.mark.parametrize("change", [{"topic": "Returns"}, {"started_at": END - timedelta(days=9)}])
def test_the_correction_is_kept_and_the_run_says_so(home, give, caplog, change):
    give(interactions=[turn("a", "s"), turn("b", "s")])
    give(interactions=[turn("a", "s", **change)])
    corrected = lake_rows(home, "interactions")
    give(interactions=[turn("a", "s"), turn("b", "s")])
    assert lake_rows(home, "interactions") == corrected
    assert "Kept the correction of 1 row of" in caplog.text


@pytest.mark.parametrize("is_tidied", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [("old.parquet", {"without": ["input", "sub_type"]}), ("old.jsonl", {"layer": Layer.DLO})],
)
def test_a_repeat_is_known_in_any_form(home, give, tmp_path, name, options, is_tidied):
    give(steps=[OLD])
    give(steps=[OLD | {"error": "Refused by the server"}])
    if is_tidied:
        tidy(home)
    deliver(home, write_table(TABLES["steps"], [OLD], tmp_path / name, **options))
    assert cells(home, "steps", "error") == [None if is_tidied else "Refused by the server"]
    assert sum(part.rows for part in Lake.open(home).manifest.parts) == 2


def test_a_version_never_seen_wins_though_it_has_an_old_value(home, give):
    for row in (OLD, OLD | {"step_name": "Fixed"}, OLD | {"error": "Too slow!"}):
        give(steps=[row])
    assert lake_rows(home, "steps", "step_name", "error") == [
        {"step_name": "Plan", "error": "Too slow!"}
    ]


def test_a_folder_with_an_export_its_correction_and_a_copy_can_be_run_twice(home, tmp_path):
    for number, topic in enumerate(["Orders", "Returns", "Orders"]):
        export(tmp_path / "all" / str(number), {"interactions": [turn("a", "s", topic=topic)]})
    for _ in range(2):
        deliver(home, tmp_path / "all")
        assert cells(home, "interactions", "topic") == ["Returns"]
        assert sum(part.rows for part in Lake.open(home).manifest.parts) == 2


def test_a_narrower_repeat_does_not_outrank_a_held_correction(home, give, tmp_path):
    export(home.inbox, {"steps": [OLD]})
    deliver(home)
    export(home.inbox / "fix", {"steps": [OLD | {"step_name": "Fixed"}]})
    (home.inbox / "fix" / "sessions.csv").touch()
    with pytest.raises(DataRefusedError):
        deliver(home)
    give(steps=[OLD], without=["input"])
    (home.inbox / "fix" / "sessions.csv").unlink()
    deliver(home)
    assert cells(home, "steps", "step_name") == ["Fixed"]


def test_files_read_again_under_other_settings_win_each_time(home, tmp_path):
    first = export(tmp_path / "first", {"interactions": [turn("a", "s")]})
    second = export(tmp_path / "second", {"interactions": [turn("a", "s", topic="Returns")]})
    home.create()
    for zone, hours in (("UTC", 0), ("America/Sao_Paulo", 3), ("UTC", 0)):
        home.settings_file.write_text(f'input.clock_zone = "{zone}"')
        for folder in (first, second, first):
            deliver(home, folder)
        started_at = END.replace(tzinfo=None) + timedelta(hours=hours)
        assert lake_rows(home, "interactions", "topic", "started_at") == [
            {"topic": "Returns", "started_at": started_at}
        ]


def test_the_owner_can_go_back_to_an_earlier_value(home, give, tmp_path):
    old = export(tmp_path / "old", {"interactions": [turn("a", "s")]})
    deliver(home, old)
    give(interactions=[turn("a", "s", topic="Mistake")])
    deliver(home, old, overwrites=True)
    give(interactions=[turn("a", "s", topic="Mistake")])
    assert cells(home, "interactions", "topic") == ["Orders"]
    assert stdm(home, "run", "--overwrite").status == 2


def test_an_export_that_the_first_release_read_is_a_repeat(home, give):
    released.unpack(home.root)
    steps = lake_rows(
        home, "steps", "step_id", "started_at", "interaction_id", "step_type", "input"
    )
    exported = [row for row in steps if not row["step_id"].startswith(("traced", "NOT_SET"))]
    exported.sort(key=lambda row: row["started_at"])
    ends = [exported[0], exported[-1]]  # The first is on a day whose text is dropped.
    give(steps=[row | {"step_name": "Fixed"} for row in ends])
    deliver(home, home.inbox / "export" / "ssot__AiAgentInteractionStep__dlm.csv")
    assert cells(home, "steps", "step_name").count("Fixed") == 2
