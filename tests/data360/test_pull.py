import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.errors import DataRefusedError, StdmError, UsageError
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.pipeline import stages
from stdm.pipeline.state import Request, begin
from stdm.sample import Recipe, generate
from stdm.sources.data360 import downloads
from stdm.sources.data360.client import ForbiddenError
from stdm.warehouse.project import Project
from tests.dealing import END
from tests.rows import step, turn
from tests.standin import hyper
from tests.standin.faults import SURVIVABLE, Fault
from tests.standin.store import without_comments
from tests.support import deliver, export, files_holding, lake_rows, query, rows_by_table, stdm

NOW = END + timedelta(hours=5)


def pull_once(home, now=NOW, days=None):
    """A run without its build. Gives the origins of the windows that it pulled."""
    with begin(Project(Home(home.root)), Request(as_of=now, days=days)) as run:
        pulled = stages.pull(run)
        for stage in (stages.land, stages.guard, stages.admit, stages.finish):
            stage(run)
    return [source.origin for delivery in pulled for source in delivery.sources]


def turns_of(*days_ago):
    return {"interactions": [turn(f"t{n}", f"s{n}", days_ago=n) for n in days_ago]}


def windows_of(*days_ago):
    return [f"org:interactions/{END.date() - timedelta(days=n)}" for n in days_ago]


@pytest.mark.slow
def test_under_every_fault_the_marts_equal_the_truth(home, start_org):
    conversations = list(generate(Recipe(3, 12, END, seed=4, prompt_bytes=200, with_audit=True)))
    rows = {
        name: rows
        for name, rows in rows_by_table(conversations).items()
        if TABLES[name].is_core or name in ("requests", "responses")
    }
    on_time = [row for row in rows["steps"] if row["started_at"] > END - timedelta(days=10)]
    unended = [
        row | {"ended_at": None} if n < 2 else row for n, row in enumerate(rows["interactions"])
    ]
    assert len(on_time) < len(rows["steps"])

    faulty = start_org(faults=SURVIVABLE)
    faulty.load(rows | {"steps": on_time, "interactions": unended})
    faulty.forbidden = [requests := faulty.dmos["requests"].table]
    pull_once(home, END)
    faulty.load(rows)
    faulty.catch_up()
    result = stdm(home, "run", "--as-of", END)
    assert result.status == 0, result.err
    assert f"Warning: The user may not query {requests}" in result.err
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
    assert query(home, "select distinct total_tokens from fct_sessions") == [{"total_tokens": None}]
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


@pytest.mark.slow
def test_a_backfill_resumes_where_it_was_cut_off(home, org, monkeypatch):
    org.load(turns_of(49, 50, 51, 52, 53))
    days = (END.date() - timedelta(days=52), END.date() - timedelta(days=50))
    download = downloads.download

    def failing_on_the_last_day(client, window, *arguments, **options):
        if window.day == days[1]:
            raise StdmError("cut off")
        return download(client, window, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(downloads, "download", failing_on_the_last_day)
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


@pytest.fixture(scope="module")
def made_up_rows():
    return rows_by_table(generate(Recipe(12, 1, END, seed=4, prompt_bytes=50, with_audit=True)))


@pytest.mark.parametrize("faults", [(), {Fault.FORBIDDEN_METADATA}], ids=["listed", "not listed"])
def test_every_field_of_the_std_objects_reaches_its_column(home, start_org, made_up_rows, faults):
    org = start_org(naming="std", faults=faults)
    org.load(made_up_rows)
    pull_once(home)
    sources = [source for each in Lake.open(home).deliveries() for source in each.sources]
    assert {s.table: s.headers for s in sources} == {
        name: org.dmos[name].columns for name, rows in made_up_rows.items() if rows
    }
    for name, column in (("steps", "step_name"), ("tag_definitions", "display_name")):
        key = TABLES[name].key
        assert {row[key]: row[column] for row in lake_rows(home, name, key, column)} == {
            row[key]: row[column] for row in made_up_rows[name]
        }


def test_the_result_cache_hides_no_change(home, start_org):
    org = start_org(faults={Fault.RESULT_CACHE})
    org.load({"interactions": [turn("a", "s", days_ago=1, topic="Orders")]})
    pull_once(home)
    org.load({"interactions": [turn("a", "s", days_ago=1, topic="Returns")]})
    pull_once(home, NOW + timedelta(hours=1))
    assert lake_rows(home, "interactions", "topic") == [{"topic": "Returns"}]


@pytest.mark.parametrize("key", ["late", "open"], ids=["a late row", "a late end"])
def test_a_stale_answer_is_never_taken_for_the_whole_day(home, start_org, caplog, key):
    org = start_org(faults={Fault.RESULT_CACHE})
    org.cache_key = without_comments
    org.load({"interactions": [turn("open", "s", days_ago=10, ended_at=None)]})
    pull_once(home)
    org.load({"interactions": [row := turn(key, "s", days_ago=10)]})
    pull_once(home, NOW + timedelta(hours=1))
    day = row["started_at"].date()
    assert f"`stdm backfill {day} {day}`" in caplog.text

    org.faults = ()
    assert pull_once(home, NOW + timedelta(hours=2)) == windows_of(10)
    ends = lake_rows(home, "interactions", "interaction_id", "ended_at")
    assert [row["interaction_id"] for row in ends if row["ended_at"]] == [key]
    assert pull_once(home, NOW + timedelta(hours=3)) == []


def test_a_day_that_comes_short_is_fetched_again_at_once(home, start_org):
    org = start_org(faults={Fault.RESULT_CACHE})
    cached = iter(["the day", "the day"])
    org.cache_key = lambda sql: next(cached, sql) if sql.startswith('SELECT "') else sql
    org.load(turns_of(10))
    pull_once(home)
    org.load({"interactions": [turn("late", "s10", days_ago=10)]})
    pull_once(home)
    assert len(lake_rows(home, "interactions")) == 2


REFUSED_QUERIES = {"all": "", "counts": "COUNT.*", "downloads": '^SELECT ".*'}


@pytest.mark.parametrize("queries", REFUSED_QUERIES.values(), ids=REFUSED_QUERIES)
def test_a_forbidden_optional_table_is_left_out_until_it_is_allowed(home, org, tmp_path, queries):
    call = {"request_id": "r", "session_id": "s0", "logged_at": END - timedelta(days=10)}
    org.load(turns_of(0) | {"requests": [call]})
    org.forbidden = [f"{queries}GenAIGatewayRequest__dlm"]
    assert pull_once(home) == windows_of(0)
    deliver(home, export(tmp_path / "later", turns_of(1)), as_of=NOW)

    def warnings():
        items = stdm(home, "status", "--format", "json").json()
        return [item["detail"] for item in items if item["name"] == "optional_dmos"]

    [warning] = warnings()
    assert "may not query GenAIGatewayRequest__dlm" in warning
    org.forbidden = []
    pull_once(home)
    assert lake_rows(home, "requests", "request_id") == [{"request_id": "r"}]
    assert warnings() == []


def test_a_table_forbidden_under_one_name_is_pulled_under_its_other(home, org):
    org.load({"requests": [{"request_id": "r", "session_id": "s", "logged_at": END}]})
    org.faults, org.forbidden = {Fault.FORBIDDEN_METADATA}, ["GenAiGatewayRequest_std__dlm"]
    assert pull_once(home) == [f"org:requests/{END.date()}"]


@pytest.mark.parametrize("queries", REFUSED_QUERIES.values(), ids=REFUSED_QUERIES)
def test_a_forbidden_core_table_stops_the_pull_and_is_named(home, org, queries):
    org.load(turns_of(0))
    org.forbidden = [f"{queries}ssot__AiAgentInteraction__dlm"]
    with pytest.raises(ForbiddenError, match="may not query ssot__AiAgentInteraction__dlm"):
        pull_once(home)


@pytest.mark.parametrize("queries", ["", "COUNT.*"], ids=["all", "counts"])
@pytest.mark.parametrize(
    ("name", "state", "status"),
    [("GenAIGatewayRequest__dlm", "warned", 0), ("ssot__AiAgentSession__dlm", "blocked", 3)],
)
def test_doctor_names_a_forbidden_table(home, org, queries, name, state, status):
    org.load({"requests": []})
    org.forbidden = [queries + name]
    result = stdm(home, "doctor", "--format", "json")
    found = [row for row in json.loads(result.out) if f"may not query {name}" in row["detail"]]
    assert ([row["state"] for row in found], result.status) == ([state], status)
