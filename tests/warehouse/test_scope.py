"""What dbt is handed, run after run, replayed into plain tables in dbt's place."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.home import Home
from stdm.lake.manifest import Manifest
from stdm.lake.store import Lake
from stdm.sample import NOT_SET
from stdm.warehouse.scope import Scope, passes
from tests.dealing import END, deal, small_org
from tests.rows import step, turn
from tests.support import deliver, export


class Replay:
    def __init__(self, root):
        self.home, self.con, self.batch = Home(root), duck.connect(), 0
        self.home.create()
        Lake(self.home, Manifest(hash_key="the same in both homes")).commit()

    def deliver(self, folder):
        deliver(self.home, folder)
        lake = Lake.open(self.home)
        (only,) = passes(lake, self.batch)
        Scope(self.con, lake, only).open(END)
        for name, table in TABLES.items():
            is_replaced = "true" if table.is_lookup else "unit_id in (from work.run.units)"
            self.con.execute(f"""
                create table if not exists {name} as from work.lake.{name} limit 0;
                delete from {name} where {is_replaced};
                insert into {name} from work.lake.{name}""")
        self.batch = len(lake.manifest.batches)
        return self

    def give(self, **tables):
        return self.deliver(export(self.home.root.parent / f"given-{self.batch}", tables))

    def rows(self, name, columns="*"):
        return self.con.execute(f"select {columns} from {name} order by all").fetchall()


@pytest.mark.slow
def test_any_deal_of_rows_ends_as_one_delivery_does(tmp_path):
    seed = 1
    org = small_org(seed, sessions_per_day=4, days=9)
    whole = Replay(tmp_path / "whole").deliver(export(tmp_path / "all", org))
    dealt = Replay(tmp_path / "dealt")
    for folder in deal(org, tmp_path, seed, count=3):
        dealt.deliver(folder)
    for name, rows in org.items():
        assert len(whole.rows(name)) == len(rows)
        assert dealt.rows(name) == whole.rows(name)


@pytest.fixture
def replay(home):
    return Replay(home.root)


def test_a_child_finds_a_parent_of_months_ago_and_touches_nothing_else(replay):
    replay.give(interactions=[turn("t1", "s1", days_ago=90), turn("t2", "s2", days_ago=45)])
    replay.give(steps=[step("a", "t1")])
    assert replay.rows("steps", "step_id, session_id") == [("a", "s1")]
    assert replay.rows("work.lake.interactions", "session_id") == [("s1",)]
    assert [day for (day,) in replay.rows("work.run.dates")] == [
        (END - timedelta(days=90)).date(),
        END.date(),
    ]


def test_a_child_waits_for_its_parent(replay):
    replay.give(steps=[step("a", "t1", days_ago=30), step("b", NOT_SET, days_ago=30)])
    assert replay.rows("steps", "step_id, session_id") == [("a", None), ("b", None)]
    replay.give(interactions=[turn("t1", "s1"), turn(NOT_SET, "s1")])
    assert replay.rows("steps", "step_id, session_id") == [("a", "s1"), ("b", None)]


def test_a_turn_that_changes_session_takes_its_steps_along(replay):
    replay.give(interactions=[turn("t1", "s1")], steps=[step("a", "t1", days_ago=20)])
    replay.give(interactions=[turn("t1", "s2")])
    assert replay.rows("interactions", "interaction_id, session_id") == [("t1", "s2")]
    assert replay.rows("steps", "step_id, session_id") == [("a", "s2")]


def test_a_version_with_no_time_and_no_parent_joins_its_original(replay):
    replay.give(interactions=[turn("t1", "s1", days_ago=20)], steps=[step("a", "t1", days_ago=20)])
    replay.give(steps=[step("a", NOT_SET, started_at=None, error="Timed out")])
    assert replay.rows("steps", "step_id, session_id, error_message") == [("a", "s1", "Timed out")]


@pytest.mark.parametrize(("first", "second"), [(20, 0), (0, 20)])
def test_a_row_corrected_to_another_parent_and_another_week_counts_once(replay, first, second):
    replay.give(interactions=[turn("t1", "s1", first)], steps=[step("a", "t1", first)])
    replay.give(interactions=[turn("t2", "s2", second)], steps=[step("a", "t2", second)])
    assert replay.rows("steps", "step_id, session_id") == [("a", "s2")]
    assert replay.rows("interactions", "interaction_id") == [("t1",), ("t2",)]


def test_files_that_landed_before_the_new_rows_happened_are_not_read(replay):
    replay.give(interactions=[turn("t1", "s1", days_ago=20)])
    lake = Lake.open(replay.home)
    (old,) = lake.manifest.parts
    lake.swap([old], [replace(old, landed_on=(END - timedelta(days=19)).date())])
    lake.commit()
    deliver(
        replay.home, export(replay.home.root.parent / "new", {"interactions": [turn("t2", "s2")]})
    )
    lake = Lake.open(replay.home)
    lake.path(old).unlink()

    (only,) = passes(lake, replay.batch)
    Scope(replay.con, lake, only).open(END)

    assert replay.rows("work.lake.interactions", "interaction_id") == [("t2",)]
