from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from stdm import duck
from stdm.errors import DataRefusedError, StdmError, UsageError
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.pipeline import Request, Run
from stdm.sample import Recipe, generate
from stdm.sources.data360 import pull
from stdm.warehouse.project import Project
from tests.dealing import END
from tests.rows import step, turn
from tests.standin import hyper
from tests.standin.faults import SURVIVABLE
from tests.support import files_holding, lake_rows, query, rows_by_table, stdm

NOW = END + timedelta(hours=5)


def pull_once(home, now=NOW, days=None):
    """A run without its build. Gives the origins of the windows that it pulled."""
    with Run.begin(Project(Home(home.root)), Request(as_of=now, days=days)) as stages:
        pulled = stages.pull_rows()
        stages.land()
        stages.guard()
        stages.admit()
        stages.finish()
    return [source.origin for delivery in pulled for source in delivery.sources]


def turns_of(*days_ago):
    return {"interactions": [turn(f"t{n}", f"s{n}", days_ago=n) for n in days_ago]}


def windows_of(*days_ago):
    return [f"org:interactions/{END.date() - timedelta(days=n)}" for n in days_ago]


def test_under_every_fault_the_marts_equal_the_truth(home, start_org):
    conversations = list(generate(Recipe(3, 12, END, seed=4, prompt_bytes=200)))
    rows = rows_by_table(conversations)
    on_time = [row for row in rows["steps"] if row["started_at"] > END - timedelta(days=10)]
    unended = [
        row | {"ended_at": None} if n < 2 else row for n, row in enumerate(rows["interactions"])
    ]
    assert len(on_time) < len(rows["steps"])

    faulty = start_org(faults=SURVIVABLE)
    faulty.load(rows | {"steps": on_time, "interactions": unended})
    pull_once(home, END)
    faulty.load(rows)
    faulty.catch_up()
    result = stdm(home, "run", "--as-of", END)
    assert result.status == 0, result.err
    assert faulty.fired == SURVIVABLE
    assert hyper.rejected(faulty) == []

    found = query(
        home, "select session_id, duration_ms, ttfr_ms, step_count, error_count from fct_turns"
    )
    assert Counter(tuple(row.values()) for row in found) == Counter(
        (t.session_id, t.duration_ms, t.ttfr_ms, t.step_count, t.error_count)
        for conversation in conversations
        for t in conversation.truth.turns
    )
    assert not files_holding(home.root, faulty.environment["STDM_CLIENT_SECRET"])
    items = stdm(home, "status", "--format", "json").json()
    assert next(item["rows"] for item in items if item["kind"] == "pull") > 0


def test_only_the_look_back_and_changed_days_are_pulled_again(home, org):
    org.load(turns_of(0, 2, 10, 20, 40))
    assert pull_once(home) == windows_of(20, 10, 2, 0)
    org.load({"interactions": [turn("late", "s10", days_ago=10)]})
    assert pull_once(home) == windows_of(10, 2, 0)
    assert len(lake_rows(home, "interactions")) == 5


def test_days_missed_beyond_the_comparison_are_caught_up(home, org):
    org.load(turns_of(0, 45, 60))
    assert pull_once(home, NOW - timedelta(days=60)) == windows_of(60)
    assert pull_once(home) == windows_of(60, 45, 0)


def test_a_row_with_no_time_is_pulled_and_one_after_now_is_not(home, org):
    times = {"a": None, "b": datetime(1970, 1, 1, tzinfo=UTC), "c": NOW}
    org.load({"steps": [step(key, "t", started_at=time) for key, time in times.items()]})
    pull_once(home)
    assert lake_rows(home, "steps", "step_id") == [{"step_id": "a"}, {"step_id": "b"}]


def test_a_backfill_resumes_where_it_was_cut_off(home, org, monkeypatch):
    org.load(turns_of(49, 50, 51, 52, 53))
    days = (END.date() - timedelta(days=52), END.date() - timedelta(days=50))
    download = pull.download

    def failing_on_the_last_day(client, window, *arguments, **options):
        if window.day == days[1]:
            raise StdmError("cut off")
        return download(client, window, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(pull, "download", failing_on_the_last_day)
        with pytest.raises(StdmError, match="cut off"):
            pull_once(home, days=days)
    result = stdm(home, "backfill", *days)
    assert result.status == 0, result.err
    assert [line for line in result.err.splitlines() if line.startswith("Pulled")] == [
        f"Pulled {days[1]}: 1 row (1 of 1)"
    ]
    assert [row["turn_id"] for row in query(home, "from fct_turns order by 1")] == [
        "t50",
        "t51",
        "t52",
    ]
    assert pull_once(home, days=days) == windows_of(52, 51, 50)


def test_prompts_can_be_left_in_the_org(home, org):
    home.create()
    home.settings_file.write_text("[org]\npull_prompts = false")
    action = step("b", "t", step_type="ACTION_STEP", input="order 7")
    org.load({"steps": [step("a", "t", input="a prompt"), action]})
    pull_once(home)
    assert [row["input"] for row in lake_rows(home, "steps", "step_id", "input")] == [
        None,
        "order 7",
    ]
    assert hyper.rejected(org) == []


def test_a_missing_core_table_is_never_an_empty_one(home, org):
    org.db.execute(f"drop table {duck.identifier('ssot__AiAgentInteractionStep__dlm')}")
    with pytest.raises(DataRefusedError, match="has no ssot__AiAgentInteractionStep__dlm"):
        pull_once(home)


def test_a_home_refuses_another_orgs_credentials(home, org):
    pull_once(home)
    org.org_id = "00D000000000999AAA"
    org.load(turns_of(0))
    with pytest.raises(UsageError, match="the sign-in is for org 00D000000000999"):
        pull_once(home)
    assert Lake.open(home).manifest.parts == []


def test_a_held_day_holds_up_no_later_one(home, org):
    backwards = {"ended_at": END - timedelta(days=30)}
    org.load({"interactions": [turn(f"bad{n}", "s", days_ago=9, **backwards) for n in range(20)]})
    with pytest.raises(DataRefusedError):
        pull_once(home, NOW - timedelta(days=9))
    org.load(turns_of(0))
    with pytest.raises(DataRefusedError, match="Everything else was published"):
        pull_once(home)
    assert lake_rows(home, "interactions", "interaction_id") == [{"interaction_id": "t0"}]
    assert len(Lake.open(home).manifest.open_deliveries) == 1


def test_a_pull_wins_with_a_value_that_was_seen_before(home, org):
    for topic in ("Orders", "Returns", "Orders"):
        org.load({"interactions": [turn("t", "s", topic=topic)]})
        pull_once(home)
        assert lake_rows(home, "interactions", "topic") == [{"topic": topic}]
