"""A delivery stays held until its own rows arrive sound, or it is accepted or discarded."""

import gzip
import shutil
from datetime import timedelta

import pytest

from stdm.catalog import TABLES
from stdm.common.errors import DataRefusedError
from stdm.lake.manifest import Status
from stdm.lake.store import Lake
from stdm.sample import write_table
from tests.dealing import END
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows, stdm
from tests.traces.made_up import exchange, project

MONDAY, WEDNESDAY = (
    [step(f"{day}-{n**5}", f"t{day}", day, error=f"Failed {n**7}") for n in range(150)]
    for day in (3, 1)
)


def statuses(home):
    return [delivery.status.value for delivery in Lake.open(home).deliveries()][::-1]


def held_in_status(home):
    items = stdm(home, "status", "--format", "json").json()
    return [item["detail"] for item in items if item["state"] in ("held", "blocked")]


def refuse(home, *paths):
    with pytest.raises(DataRefusedError):
        deliver(home, *paths)


def write(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".gz":
        plain = write(path.with_suffix(""), rows)
        path.write_bytes(gzip.compress(plain.read_bytes(), mtime=0))
        plain.unlink()
        return path
    return write_table(TABLES["steps"], rows, path, **options)


def cut(path, rows):
    content = write(path, rows).read_bytes()
    path.write_bytes(content[: len(content) * 9 // 10].rstrip(b",\r\n}")[:-3])


BREAKAGES = {
    "no error column": ("steps.csv", lambda path, rows: write(path, rows, without=["error"])),
    "no id column": ("steps.csv", lambda path, rows: write(path, rows, without=["step_id"])),
    "no time column": ("steps.csv", lambda path, rows: write(path, rows, without=["started_at"])),
    "unreadable times": (
        "steps.csv",
        lambda path, rows: write(path, [row | {"ended_at": "soon"} for row in rows]),
    ),
    "times in minutes": (
        "steps.csv",
        lambda path, rows: write(path, [row | {"started_at": "2026-10-05 00:00"} for row in rows]),
    ),
    "cut CSV": ("steps.csv", cut),
    "cut JSON": ("steps.jsonl", cut),
    "cut Parquet": ("steps.parquet", cut),
    "cut archive": ("steps.csv.gz", cut),
}


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_another_days_export_under_the_same_name_replaces_nothing(home, tmp_path, breakage):
    name, write_broken = BREAKAGES[breakage]
    write_broken(tmp_path / "daily" / name, MONDAY)
    refuse(home, tmp_path / "daily")
    deliver(home, write(tmp_path / "daily" / name, WEDNESDAY))
    assert statuses(home) == ["held", "admitted"]
    deliver(home, write(tmp_path / "again" / name, MONDAY))
    assert statuses(home) == ["replaced", "admitted", "admitted"]


def test_an_empty_file_waits_for_the_days_of_its_export(home, caplog):
    export(home.inbox, {"interactions": [turn("t3", "s", 3)]})
    (home.inbox / "steps.csv").touch()
    refuse(home)
    write(home.inbox / "steps.csv", WEDNESDAY)
    deliver(home)
    assert "Delivery 1 is still held: the rows of inbox/steps.csv have not" in caplog.text

    # The file that is taken out is Wednesday's, so Monday's is still awaited.
    (home.inbox / "steps.csv").unlink()
    deliver(home)
    assert "inbox/steps.csv: it is empty" in held_in_status(home)[1]

    write(home.inbox / "monday.csv", MONDAY)
    deliver(home)
    assert held_in_status(home) == []


def test_a_file_that_is_broken_again_stands_in_for_no_other_day(home):
    for rows in (MONDAY, WEDNESDAY):
        write(home.inbox / "steps.csv", rows, without=["error"])
        refuse(home)
    assert statuses(home) == ["held", "held"]


@pytest.mark.parametrize("broken", ["narrow", "cut", "beside an empty file"])
def test_a_held_correction_outlasts_other_rows_and_the_export_that_it_corrects(
    home, give, tmp_path, broken
):
    old, fixed = step("x", "a"), step("x", "a", step_name="Fixed")
    give(steps=[old])
    path = write(tmp_path / "fix" / "steps.csv", [fixed], without=["error"] * (broken == "narrow"))
    if broken == "cut":
        path.write_bytes(path.read_bytes() + b'y,"a')
    elif broken != "narrow":
        (tmp_path / "fix" / "sessions.csv").touch()
    refuse(home, tmp_path / "fix")
    give(steps=[step("y", "a")])
    give(steps=[old])
    (held,) = Lake.open(home).manifest.held
    assert any(source.name.endswith("steps.csv") for source in held.waiting)
    give(steps=[fixed])
    waiting = [s.name for each in Lake.open(home).manifest.held for s in each.waiting]
    assert not any(name.endswith("steps.csv") for name in waiting)


def test_a_correction_may_be_in_the_column_that_is_missing(home, give):
    give(steps=[step("x", "a")])
    with pytest.raises(DataRefusedError):
        give(steps=[step("x", "a", error="Found later")], without=["error"])
    give(steps=[step("y", "a")])
    assert statuses(home) == ["admitted", "held", "admitted"]


def test_swapped_times_of_known_rows_are_replaced_by_the_sound_export(home, give):
    rows = [turn(f"t{n}", "s", ended_at=END + timedelta(seconds=2)) for n in range(20)]
    give(interactions=rows)
    with pytest.raises(DataRefusedError):
        give(interactions=[r | {"started_at": r["ended_at"], "ended_at": END} for r in rows])
    give(interactions=rows)
    assert statuses(home) == ["admitted", "replaced", "admitted"]


@pytest.mark.parametrize("place", ["inbox", "elsewhere"])
def test_taking_a_file_out_discards_it_and_admits_those_held_with_it(home, tmp_path, place):
    folder, paths = (home.inbox, []) if place == "inbox" else (tmp_path / "d", [tmp_path / "d"])
    export(folder, {"interactions": [turn("t3", "s", 3)]})
    bad = write(folder / "steps.csv", MONDAY, without=["error"])
    refuse(home, *paths)
    assert "steps.csv and 1 more have not come" in held_in_status(home)[0]
    bad.unlink()
    deliver(home, *paths)
    assert statuses(home) == ["discarded", "admitted"]
    assert (len(lake_rows(home, "interactions")), lake_rows(home, "steps")) == (1, [])
    assert held_in_status(home) == []


def test_a_home_restored_without_its_inbox_discards_nothing(home):
    export(home.inbox, {"interactions": [turn("t3", "s", 3)]})
    write(home.inbox / "steps.csv", MONDAY, without=["error"])
    refuse(home)
    shutil.rmtree(home.inbox)
    deliver(home)
    assert home.inbox.is_dir()
    deliver(home)
    assert statuses(home) == ["held"]
    export(home.inbox, {"interactions": [turn("t3", "s", 3)]})
    write(home.inbox / "steps.csv", MONDAY)
    deliver(home)
    assert statuses(home) == ["replaced", "admitted"]


def test_the_rows_of_a_cut_file_are_not_admitted_when_its_delivery_is_accepted(home, tmp_path):
    cut(export(tmp_path / "d", {"interactions": [turn("t3", "s", 3)]}) / "steps.csv", MONDAY)
    refuse(home, tmp_path / "d")
    with home.lock():
        lake = Lake.open(home)
        lake.manifest.held[0].status = Status.PASSED
        lake.commit()
    deliver(home)
    assert (len(lake_rows(home, "interactions")), lake_rows(home, "steps")) == (1, [])


def test_held_traces_wait_for_their_own_run(home, give):
    project(home.inbox / "shop", exchange(), exchange(plan="plan-2"))
    (home.inbox / "steps.csv").touch()
    refuse(home)
    give(steps=WEDNESDAY)
    deliver(home)
    (home.inbox / "steps.csv").unlink()
    next(home.inbox.rglob("plan-2.json")).unlink()
    deliver(home)
    assert statuses(home) == ["replaced", "admitted", "discarded", "admitted"]
    assert len(lake_rows(home, "interactions")) == 1
