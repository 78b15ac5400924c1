import shutil
from datetime import timedelta

import pytest

from stdm.catalog import Layer
from stdm.common.errors import DataRefusedError, StdmError
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.sample import NOT_SET
from tests.dealing import END
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows, stdm


def stored_rows(home):
    return sum(part.rows for part in Lake.open(home).manifest.parts)


def statuses(home):
    return [delivery.status.value for delivery in Lake.open(home).deliveries()][::-1]


def test_only_new_or_changed_rows_are_stored(home, give):
    give(interactions=[turn("a", "s"), turn("b", "s"), turn(NOT_SET, "s")])
    give(
        interactions=[
            turn(NOT_SET, "s"),
            turn("a", "s"),
            turn("b", "s", topic="Returns"),
            turn("c", "s"),
        ]
    )
    assert stored_rows(home) == 5
    assert len(list(home.lake.rglob("*.parquet"))) == 2


@pytest.mark.parametrize("change", [{"topic": "Returns"}, {"started_at": END - timedelta(days=9)}])
def test_of_conflicting_values_the_last_landed_wins(home, give, change):
    for cells in (change, {}):
        give(interactions=[turn("a", "s", **cells)])
    assert lake_rows(home, "interactions", "topic", "started_at") == [
        {"topic": "Orders", "started_at": END.replace(tzinfo=None)}
    ]


def test_an_empty_or_absent_cell_erases_nothing(home, give):
    give(steps=[step("a", "t", input="prompt", sub_type="flow", error=NOT_SET)])
    give(steps=[step("a", "t", sub_type=NOT_SET, ended_at=END)], without=["input"])
    assert lake_rows(home, "steps", "input", "sub_type", "error", "ended_at") == [
        {
            "input": "prompt",
            "sub_type": "flow",
            "error": NOT_SET,
            "ended_at": END.replace(tzinfo=None),
        }
    ]


def test_keyless_twins_stay_two_rows_when_their_end_is_filled_in(home, give):
    give(interactions=[turn(NOT_SET, "s", ended_at=None)] * 2)
    give(interactions=[turn(NOT_SET, "s")] * 2)
    assert (
        lake_rows(home, "interactions", "ended_at") == [{"ended_at": END.replace(tzinfo=None)}] * 2
    )


def test_a_dlo_export_feeds_only_the_days_that_no_dmo_export_covers(home, tmp_path):
    dmo = export(tmp_path / "dmo", {"interactions": [turn("a", "s", topic="Mapped")]})
    rows = [turn("a", "s", topic="Mapped"), turn("b", "s", days_ago=1)]
    deliver(home, dmo, export(tmp_path / "dlo", {"interactions": rows}, layer=Layer.DLO))
    assert stored_rows(home) == 2


def test_a_held_delivery_in_the_inbox_holds_up_no_other_and_goes_through_once_mended(home):
    export(home.inbox / "monday", {"interactions": [turn("a", "s")]})
    export(home.inbox / "monday", {"steps": [step("x", "a")]}, without=["error"])
    with pytest.raises(DataRefusedError, match="no ssot__ErrorMessageText__c"):
        deliver(home)
    export(home.inbox / "tuesday", {"interactions": [turn("b", "s")]})
    deliver(home)
    assert lake_rows(home, "interactions", "interaction_id") == [{"interaction_id": "b"}]

    export(home.inbox / "monday", {"steps": [step("x", "a")]})
    deliver(home)
    assert stored_rows(home) == 3
    assert statuses(home) == ["replaced", "replaced", "admitted", "admitted"]
    assert deliver(home) == []


def test_held_rows_outlive_a_file_that_tomorrows_export_overwrites(home, tmp_path):
    with pytest.raises(DataRefusedError):
        deliver(home, export(tmp_path / "daily", {"steps": [step("x", "a")]}, without=["error"]))
    deliver(home, export(tmp_path / "daily", {"steps": [step("y", "b")]}))
    assert statuses(home) == ["held", "admitted"]
    assert stdm(home, "deliveries", "discard", 1).status == 0
    assert statuses(home) == ["discarded", "admitted"]
    assert len(list(home.lake.rglob("*.parquet"))) == 1


def test_a_row_set_aside_is_shown_until_a_readable_version_comes(home, give):
    rows = [turn(f"t{n}", "s") for n in range(200)]
    give(interactions=[*rows[:6], rows[6] | {"ended_at": "soon"}, *rows[7:]])

    def set_aside():
        items = stdm(home, "status", "--format", "json").json()
        return [item["detail"] for item in items if item["state"] == "set aside"]

    (detail,) = set_aside()
    assert detail.endswith("Interaction__dlm.csv, data row 7: ssot__EndTimestamp__c is not a time")
    give(interactions=[rows[6]])
    assert set_aside() == []


def test_a_home_can_be_moved(home, give, tmp_path):
    give(interactions=[turn("a", "s")])
    moved = Home(shutil.move(home.root, tmp_path / "o'brien [old]"))
    assert lake_rows(moved, "interactions", "interaction_id") == [{"interaction_id": "a"}]


def test_a_home_of_a_newer_release_is_refused(home, give):
    give(interactions=[turn("a", "s")])
    (home.lake / "manifest.json").write_text('{"format_version": 99, "parts": "reshaped"}')
    for command in ("run", "status"):
        result = stdm(home, command)
        assert result.status == 1
        assert "written by a newer stdm" in result.err


def test_a_lake_that_lost_its_manifest_is_not_swept_away(home, give):
    give(interactions=[turn("a", "s")])
    (home.lake / "manifest.json").unlink()
    with pytest.raises(StdmError, match="Restore the home"):
        deliver(home)
    assert list(home.lake.rglob("*.parquet"))


def test_old_inbox_files_do_not_undo_later_corrections(home, give, tmp_path):
    export(home.inbox / "admitted", {"interactions": [turn("a", "s")]})
    deliver(home)
    export(home.inbox / "held", {"interactions": [turn("b", "s")]})
    (home.inbox / "held" / "steps.csv").touch()
    with pytest.raises(DataRefusedError):
        deliver(home)
    give(interactions=[turn(key, "s", topic="Corrected") for key in "ab"])
    (home.inbox / "held" / "steps.csv").unlink()
    next((home.inbox / "admitted").iterdir()).touch()
    deliver(home)
    assert lake_rows(home, "interactions", "topic") == [{"topic": "Corrected"}] * 2
