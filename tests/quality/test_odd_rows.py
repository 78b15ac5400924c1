"""Rows of another org, on another clock, of a total outage, or with times that cannot be true."""

from datetime import UTC, datetime, timedelta
from functools import cache

import pytest

from stdm.catalog import TABLES
from stdm.common.errors import DataRefusedError, UsageError
from stdm.lake import freshness, impossible_times
from stdm.lake.manifest import Verdict
from stdm.lake.pull_state import PullState, require_same_org
from stdm.lake.store import Lake
from stdm.pipeline import health
from stdm.sample import Recipe, generate, oddities
from tests.dealing import END
from tests.quality.orgs import day, findings
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows, rows_by_table

PRODUCTION, SANDBOX = "00DXk000001demo", "00DXk000002sand"


@cache
def talks(seed=0):
    return list(generate(Recipe(12, 1, END, seed=seed, prompt_bytes=100)))


def sandbox():
    return rows_by_table(oddities.from_org(talks(1), SANDBOX))


def times(home, table="interactions"):
    return [tuple(row.values()) for row in lake_rows(home, table, "started_at", "ended_at")]


@pytest.mark.parametrize(
    "time", ["9999-12-31T23:59:59.000-0800", "2062-10-06T00:00:00.000Z", "1999-01-01T00:00:00.000Z"]
)
def test_an_impossible_time_is_no_time_and_is_counted(home, give, time):
    told = findings(
        give(interactions=[turn("a", "s", ended_at=time), turn("b", "s", started_at=time)])
    )

    naive = END.replace(tzinfo=None)
    assert times(home) == [(naive, None), (None, naive)]
    assert told == [("possible_times", Verdict.WARNED, 1)] * 2
    assert {each.newest for each in freshness.by_table(Lake.open(home), END)} == {END, None}
    shown = [item for item in health.survey(home, END) if item.state == "impossible time"]
    assert [(item.name, item.rows) for item in shown] == [("interactions", 2)]


def test_an_impossible_time_undoes_no_true_one_and_is_stored_once(home, give):
    give(steps=[step("a", "t")])
    for _ in range(2):
        give(steps=[step("a", "t", started_at=datetime(2062, 1, 1, tzinfo=UTC))])

    assert times(home, "steps") == [(END.replace(tzinfo=None), None)]
    assert sum(part.rows for part in Lake.open(home).manifest.parts) == 2


def test_as_of_can_make_a_time_possible_but_never_impossible(home, tmp_path):
    later = datetime.now(UTC).replace(microsecond=0) + timedelta(days=30)
    folder = export(
        tmp_path / "rows", {"steps": [step("a", "t"), step("b", "t", started_at=later)]}
    )
    deliver(home, folder, as_of=END - timedelta(days=100))
    assert times(home, "steps") == [(END.replace(tzinfo=None), None), (None, None)]

    deliver(home, folder, as_of=later)
    deliver(home)
    assert [start for start, _ in times(home, "steps")] == [
        each.replace(tzinfo=None) for each in (END, later)
    ]


def test_a_home_that_admitted_impossible_times_recovers(home, give, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(impossible_times, "clear", lambda *_: None)
        give(steps=[step("a", "t"), step("b", "t", started_at=datetime(2062, 1, 1, tzinfo=UTC))])
    late = END + timedelta(days=9)
    assert [
        each.table.name for each in freshness.by_table(Lake.open(home), late) if each.is_stale
    ] == ["steps"]

    deliver(home)

    lake = Lake.open(home)
    assert {part.day for part in lake.manifest.parts} == {"2026-10-08", "undated"}
    assert [source.newest for source in lake.delivery(1).sources] == [None]


def test_another_orgs_export_is_held(home, give):
    give(**rows_by_table(talks()))
    with pytest.raises(
        DataRefusedError, match=f"org {SANDBOX}, but this home holds org {PRODUCTION}"
    ):
        give(**sandbox())
    assert len(lake_rows(home, "sessions")) == len(talks())


def test_a_delivery_that_mixes_two_orgs_is_held(home, give):
    with pytest.raises(DataRefusedError, match=f"Session__dlm.csv: 1 row of org {SANDBOX}"):
        give(sessions=rows_by_table(talks())["sessions"] + sandbox()["sessions"][:1])
    assert lake_rows(home, "sessions") == []


def test_both_forms_of_an_org_id_and_none_are_one_org(home, give):
    give(**rows_by_table(talks()))
    give(**rows_by_table(oddities.with_other_id_forms(talks(1))))
    give(without=["org_id"], **rows_by_table(talks(2)))
    assert len(lake_rows(home, "sessions")) == sum(len(talks(seed)) for seed in range(3))


def test_files_are_held_to_the_org_that_the_home_pulls_from(home, give):
    with home.lock(), PullState.changing(home) as state:
        state.org_id = PRODUCTION
    with pytest.raises(DataRefusedError, match=f"this home holds org {PRODUCTION}"):
        give(**sandbox())


def test_a_held_pull_of_another_org_does_not_lock_out_the_homes_own(home, give):
    give(sessions=rows_by_table(talks())["sessions"])
    with PullState.changing(home) as state:
        state.org_id, state.data_space = SANDBOX, "default"
    with pytest.raises(UsageError):
        require_same_org(home, "00DXk000003else")
    require_same_org(home, PRODUCTION)


@pytest.mark.parametrize(
    ("table", "zone", "words"),
    [("steps", "America/Sao_Paulo", "3 h behind"), ("messages", "Asia/Kolkata", "5.5 h ahead of")],
)
def test_one_file_on_a_local_clock_is_held_until_its_zone_is_set(home, give, table, zone, words):
    local = rows_by_table(oddities.on_local_clock(talks(), zone, [table]))
    local = {name: rows for name, rows in local.items() if TABLES[name].is_core}
    with pytest.raises(DataRefusedError, match=f"{words} the same turn in AiAgentInteraction,"):
        give(**local)

    alone = {table: local.pop(table)}
    give(**local)
    home.settings_file.write_text(f'input.clock_zone = "{zone}"')
    assert findings(give(**alone)) == []
    assert Lake.open(home).manifest.held == []


def test_turns_that_meet_steps_on_another_clock_warn(give):
    local = rows_by_table(oddities.on_local_clock(talks(), "Europe/Berlin", ["steps"]))
    give(steps=local["steps"])
    told = findings(give(interactions=local["interactions"]))
    assert [each[:2] for each in told] == [("same_clock", Verdict.WARNED)]


@pytest.mark.parametrize(
    ("start", "end", "utc_start"),
    [
        ("01:59:59.100", "02:00:00.800", "2025-10-25 23:59:59.100"),
        ("02:59:59.100", "02:00:00.800", "2025-10-26 00:59:59.100"),
        ("02:59:59.100", "03:00:00.800", "2025-10-26 01:59:59.100"),
    ],
)
def test_a_turn_at_an_edge_of_the_repeated_hour_keeps_its_length(home, give, start, end, utc_start):
    home.root.mkdir()
    home.settings_file.write_text('input.clock_zone = "Europe/Berlin"')
    cells = {"started_at": f"2025-10-26 {start}", "ended_at": f"2025-10-26 {end}"}
    give(interactions=[turn("t", "s", **cells)])

    expected = datetime.fromisoformat(utc_start)
    assert times(home) == [(expected, expected + timedelta(seconds=1.7))]


def test_a_time_with_its_own_offset_stays_in_the_repeated_hour(home, give):
    home.root.mkdir()
    home.settings_file.write_text('input.clock_zone = "Europe/Berlin"')
    cells = {"started_at": "2025-10-26 01:50:00.1+02:00", "ended_at": "2025-10-26 02:10:00.1+01:00"}
    give(interactions=[turn("t", "s", **cells)])

    ((start, end),) = times(home)
    assert end - start == timedelta(minutes=80)


@pytest.mark.parametrize("output", ["NOT_SET", None, "{}"])
def test_a_day_on_which_every_action_fails_with_no_result_passes(give, output):
    give(steps=day(1)["steps"])
    outage = {"error": "503 Service Unavailable", "output": output}
    steps = [row | outage if row["step_type"] == "ACTION_STEP" else row for row in day(0)["steps"]]
    assert Verdict.BLOCKED not in [verdict for _, verdict, _ in findings(give(steps=steps))]
