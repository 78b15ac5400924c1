import re
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import duckdb
import pytest

from stdm.home import Home
from stdm.sample import Fault, Recipe, generate
from stdm.troubleshoot.findings import ADVICE
from stdm.troubleshoot.trends import Traffic
from tests.dealing import END
from tests.support import export, marts, query, rows_by_table, run, shared, stdm


@pytest.fixture
def fortnight(home):
    """Sessions 0 to 99 on 1 November, 100 to 299 on the 14th, and one previewed."""
    home.create()
    with duckdb.connect(home.warehouse) as con:
        con.execute("""
            create table fct_sessions as
            select
                n, format('s{:03d}', n) as session_id, if(n = 300, 'Draft', 'Shop') as agent_name,
                if(n < 100, 'v1', 'v2') as agent_version, n = 300 as is_test,
                if(n < 100, date '2026-11-01', date '2026-11-14') as session_date
            from range(301) as numbers (n);

            create table fct_findings as
            select *, session_date as finding_date from fct_sessions inner join (values
                ('topic_loop', 'Orders', 'Orders', 90, 119),
                ('topic_loop', 'Orders', 'Orders', 119, 119),
                ('slow_step', 'Find', 'Orders', 99, 138),
                ('low_adherence', 'Billing', 'Billing', 0, 19),
                ('many_turns', null, null, 300, 300)
            ) as planted (finding, subject, topic, low, high) on n between low and high;

            create table fct_errors as
            select
                *, session_date as error_date, 'Orders' as topic,
                'Order ' || n || ' isn''t there' as error_message,
                'Order <*> isn''t there' as error_pattern
            from fct_sessions where n between 137 and 141;
        """)
    return home


def listed(home, *options, columns=("finding", "session_count")):
    rows = stdm(home, "findings", "--format", "json", *options).json()
    return [tuple(row[column] for column in columns) for row in rows]


def test_faults_rank_by_sessions_and_trend_by_their_share_of_traffic(fortnight):
    assert listed(fortnight, columns=("finding", "session_count", "trend", "first_seen")) == [
        ("slow_step", 40, "rising", "2026-11-01"),  # 1 of 100, then 39 of 200.
        ("topic_loop", 30, "steady", "2026-11-01"),  # 10 of 100, then 20 of 200.
        ("low_adherence", 20, "stopped", "2026-11-01"),
        ("error", 5, "new", "2026-11-14"),
    ]


@pytest.mark.parametrize(
    ("counts", "trend"),
    [
        ({8: 40, 9: 30}, "stopped"),  # All within the last week, which alone would read as rising.
        ({7: 5, 8: 40, 9: 30}, "stopped"),
        ({7: 5, 10: 40, 11: 30}, "rising"),  # Three quiet days could be a long weekend.
        ({3: 1, 9: 1}, "steady"),  # Too rare for a silence to mean anything.
        ({3: 40, 14: 1}, "falling"),
    ],
)
def test_a_fault_has_stopped_once_its_silence_is_too_long_for_chance(counts, trend):
    traffic = Traffic({date(2026, 11, day): 200 for day in range(1, 15)})
    daily = {date(2026, 11, day): count for day, count in counts.items()}
    assert traffic.trend(daily, min(daily)) == trend


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--version", "v1"], [("low_adherence", 20), ("topic_loop", 10), ("slow_step", 1)]),
        (["--topic", "billing"], [("low_adherence", 20)]),
        (["--error", "ISN'T"], [("error", 5), ("slow_step", 2)]),
        (["--error", "Order 141"], [("error", 1)]),
        (["--agent", "Nobody"], []),
    ],
)
def test_filters_narrow_the_list(fortnight, options, expected):
    assert listed(fortnight, *options) == expected


def test_a_period_limits_counts_and_examples_but_not_first_seen(fortnight):
    columns = ("session_count", "first_seen", "trend", "example_session_ids")
    top, *_ = listed(fortnight, "--period", "2026-11-14", columns=columns)
    assert top == (39, "2026-11-01", None, ["s138", "s137", "s136"])


def test_test_traffic_counts_when_asked_for_or_when_there_is_no_other(fortnight):
    assert ("many_turns", 1) in listed(fortnight, "--test")
    assert listed(fortnight, "--agent", "Draft") == [("many_turns", 1)]


def test_a_period_that_is_no_date_is_a_wrong_call(fortnight):
    result = stdm(fortnight, "findings", "--period", "last week")
    assert (result.status, result.out) == (2, "")
    assert "2026-11-01..2026-11-07" in result.err


def test_the_table_gives_advice_without_loading_the_pipeline(fortnight):
    command = [sys.executable, "-X", "importtime", "-m", "stdm", "findings", "--home"]
    result = subprocess.run([*command, fortnight.root], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert ADVICE["slow_step"] in result.stdout
    assert re.search(r"slow_step .* rising +2026-11-01 +2026-11-14", result.stdout)
    assert not imported & {"dagster", "dbt", "pandas", "great_expectations"}


def test_planting_faults_leaves_the_other_sessions_as_they_were():
    recipe = Recipe(sessions_per_day=100, days=1, end=END, prompt_bytes=200)
    pairs = zip(generate(recipe), generate(replace(recipe, fault_rate=0.2)), strict=True)
    changed = [new for old, new in pairs if old.rows != new.rows]
    assert 5 < len(changed) < 40
    assert all(each.truth.faults for each in changed if each.plan.close)


@pytest.mark.slow
def test_a_slow_step_is_judged_again_when_other_sessions_move_its_days_median(home, tmp_path):
    recipe = Recipe(400, 1, END.replace(hour=23), prompt_bytes=200, fault_rate=0.2)
    org = list(generate(recipe))[50:]
    slow = next(each for each in org if Fault.SLOW_STEP in each.truth.faults)
    ordinary = rows_by_table(each for each in org if each is not slow)
    slowed = [
        row | {"ended_at": row["started_at"] + timedelta(seconds=40)} for row in ordinary["steps"]
    ]
    flagged = f"from fct_findings where finding = 'slow_step' and session_id = '{slow.plan.id}'"
    now = recipe.end

    run(
        home, export(tmp_path / "alone", slow.rows), export(tmp_path / "usual", ordinary), as_of=now
    )
    assert len(query(home, flagged)) == 1
    run(home, export(tmp_path / "slowed", {"steps": slowed}), as_of=now)
    assert not query(home, flagged)

    clean = Home(tmp_path / "clean")
    run(
        clean, tmp_path / "alone", export(tmp_path / "all", ordinary | {"steps": slowed}), as_of=now
    )
    assert marts(home)["fct_findings"] == marts(clean)["fct_findings"]


def test_real_traces_show_a_retried_draft_and_a_router_that_answered(home):
    run(home, shared("data/traces"))
    assert listed(home) == [("error", 1), ("router_answered", 1), ("ungrounded_reply", 1)]
    assert query(home, "select turn_id[:8] as plan from fct_findings where subject is null") == [
        {"plan": "bd314ccb"}
    ]
    assert query(home, "select distinct source, is_test from fct_sessions") == [
        {"source": "trace", "is_test": True}
    ]
