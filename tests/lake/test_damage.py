"""A lake file that is deleted, cut short or overwritten, and each way to repair it."""

import shutil
from datetime import timedelta

import pytest

from stdm.common.errors import StdmError
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.pipeline import stages
from stdm.pipeline.state import Request, begin
from stdm.warehouse.project import Project
from tests.dealing import END
from tests.rows import step, turn
from tests.support import SAMPLE, SAMPLE_NOW, deliver, export, lake_rows, marts, query, stdm

DAY = str(END.date() - timedelta(days=1))
TURNS = [turn("a", "s", days_ago=1), turn("b", "s", days_ago=1), turn("c", "t", days_ago=3)]


def delete(path):
    path.unlink()


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


def overwrite(path):
    content = path.read_bytes()
    path.write_bytes(content[:4] + bytes(len(content) // 2) + content[4 + len(content) // 2 :])


def file_of(home, table="interactions", day=DAY):
    return min((home.lake / table / day).iterdir(), key=lambda path: path.stat().st_mtime_ns)


def losses(home):
    items = stdm(home, "status", "--format", "json").json()
    return [item["detail"] for item in items if item["state"] == "lost"]


def topics(home):
    rows = lake_rows(home, "interactions", "interaction_id", "topic")
    return {row["interaction_id"]: row["topic"] for row in rows}


@pytest.mark.parametrize("damage", [delete, truncate])
def test_a_redelivery_repairs_the_day_that_status_names(home, give, damage):
    give(interactions=TURNS)
    damage(path := file_of(home))
    (detail,) = losses(home)
    assert f"lost 2 rows of interactions ({DAY})" in detail
    assert path.name in detail

    give(interactions=TURNS)
    assert losses(home) == []
    assert topics(home) == dict.fromkeys("abc", "Orders")
    assert not path.exists()


def test_part_of_the_rows_and_later_rows_of_the_day_repair_nothing(home, give):
    give(interactions=TURNS)
    delete(file_of(home))
    give(interactions=[TURNS[0], *(turn(key, "s", days_ago=0.9) for key in "def")])
    assert len(losses(home)) == 1


def test_files_in_the_inbox_repair_it_unasked_and_undo_no_correction(home, give):
    export(home.inbox, {"interactions": TURNS})
    deliver(home)
    give(interactions=[TURNS[0] | {"topic": "Corrected"}])
    delete(file_of(home))
    deliver(home)
    assert losses(home) == []
    assert topics(home) == {"a": "Corrected", "b": "Orders", "c": "Orders"}


def test_a_backups_file_repairs_it_after_runs_have_gone_by(home, give, tmp_path):
    give(interactions=TURNS)
    path = file_of(home)
    backup = shutil.move(path, tmp_path / "backup.parquet")
    deliver(home)
    assert len(losses(home)) == 1
    shutil.copyfile(backup, path)
    deliver(home)
    assert losses(home) == []
    assert topics(home) == dict.fromkeys("abc", "Orders")


def test_the_next_pull_repairs_a_day_that_had_settled(home, org):
    def pull():
        with begin(Project(Home(home.root)), Request(as_of=END)) as run:
            for stage in (stages.pull, stages.land, stages.guard, stages.admit):
                stage(run)

    org.load({"interactions": [turn("old", "s", days_ago=10)]})
    pull()
    delete(file_of(home, day=str(END.date() - timedelta(days=10))))
    pull()
    assert losses(home) == []
    assert topics(home) == {"old": "Orders"}


def test_a_held_delivery_that_lost_its_file_stays_held_and_holds_up_no_other(home, give):
    with pytest.raises(StdmError):
        give(interactions=TURNS, steps=[step("x", "a", days_ago=1)], without=["error"])
    delete(file_of(home))
    give(interactions=[turn("e", "u", days_ago=5)])
    assert topics(home) == {"e": "Orders"}
    (held,) = Lake.open(home).manifest.open_deliveries
    assert "are lost. Deliver it again" in stdm(home, "deliveries", "--format", "csv").out
    assert held.status == "held"


@pytest.mark.slow
def test_the_marts_lose_no_row_until_the_owner_accepts_the_loss(built_home, sample_home):
    home, as_of = built_home, ("--as-of", SAMPLE_NOW)
    day = "select count(*) as steps from fct_steps where started_at::date = '2026-10-06'"
    (before,) = query(home, day)
    overwrite(file_of(home, "steps", "2026-10-06"))
    for command in (["rebuild"], ["run"]):
        result = stdm(home, *command, *as_of)
        assert result.status == 1
        assert f"lost {before['steps']:,} rows of steps (2026-10-06)" in result.err
        assert "No row was lost" not in result.err
    assert marts(home) == marts(sample_home)
    sql = "select count(*) from ssot__AiAgentInteractionStep__dlm"
    assert "The lake has lost" in stdm(home, "sql", sql).err

    assert stdm(home, "rebuild", "--accept-loss", *as_of).status == 0
    assert query(home, day) == [{"steps": 0}]
    assert stdm(home, "run", SAMPLE, *as_of).status == 0
    assert marts(home) == marts(sample_home)


def test_records_that_only_inform_block_nothing_when_lost(home, give):
    give(interactions=TURNS[:1])
    give(interactions=TURNS[1:2])
    (home.state / "last-run.json").write_text("")
    (home.lake / "deliveries" / "00000001.json").unlink()
    (home.lake / "deliveries" / "00000002.json").write_text("")
    assert stdm(home, "status").status == 0
    give(interactions=TURNS[2:])
    assert topics(home) == dict.fromkeys("abc", "Orders")
