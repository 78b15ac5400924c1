import os
import subprocess
import sys
from collections import Counter
from datetime import timedelta

import pytest

from stdm.home import Home
from stdm.sample import (
    Fault,
    Recipe,
    SessionTruth,
    TurnTruth,
    generate,
    write,
)
from stdm.troubleshoot.findings import ADVICE
from tests.dealing import END, OPTIONAL_FACTS, columns, naive, stored, true_rows
from tests.support import ROOT, files_holding, query, run, shared

RECIPE = Recipe(
    sessions_per_day=500,
    days=11,
    end=END,
    seed=7,
    prompt_bytes=200,
    with_audit=True,
    fault_rate=0.04,
    recall_at=END - timedelta(days=4),
)


@pytest.fixture(scope="module")
def org():
    return list(generate(RECIPE))


@pytest.fixture(scope="module")
def built(once, org):
    """Built by the real command, on a host whose clock is 14 hours ahead of UTC."""

    def fill(folder):
        write(org, folder / "export")
        arguments = ["run", folder / "export", "--home", folder / "home", "--as-of", str(END)]
        environment = os.environ | {"TZ": "Pacific/Kiritimati"}
        subprocess.run([sys.executable, "-m", "stdm", *arguments], env=environment, check=True)

    return Home(once("truth", fill) / "home")


def test_every_session_equals_the_truth(built, org):
    found = query(built, f"select {columns(SessionTruth)} from fct_sessions")
    assert len(org) > 5000
    assert Counter(tuple(row.values()) for row in found) == Counter(
        naive(conversation.truth.session) for conversation in org
    )


def test_every_turn_equals_the_truth(built, org):
    ours_as_null = "* replace (if(turn_id like 'keyless-%', null, turn_id) as turn_id)"
    found = query(built, f"select {columns(TurnTruth)} from (select {ours_as_null} from fct_turns)")
    assert Counter(tuple(row.values()) for row in found) == Counter(
        naive(turn) for conversation in org for turn in conversation.truth.turns
    )


@pytest.mark.parametrize("name", OPTIONAL_FACTS)
def test_every_row_of_an_optional_fact_equals_the_truth(built, org, name):
    assert stored(built, name) == true_rows(org, name)


def test_every_call_counts_once_and_those_of_no_session_stay_apart(built, org):
    expected = Counter(
        (
            row["request_id"].strip('"'),
            None if "no_session" in row["session_id"] else conversation.plan.id,
            row["total_tokens"],
        )
        for conversation in org
        for row in conversation.rows.get("requests", ())
    )
    found = query(built, "select request_id, session_id, total_tokens from fct_llm_calls")
    assert Counter(tuple(row.values()) for row in found) == expected


@pytest.mark.parametrize("aggregate", ["agg_agent_daily", "agg_agent_hourly", "agg_topic_daily"])
def test_aggregates_hold_each_utc_day_of_turns(built, org, aggregate):
    turns = [turn for conversation in org for turn in conversation.truth.turns]
    if aggregate == "agg_topic_daily":
        turns = [turn for turn in turns if turn.topic]
        aggregate += " where topic is not null"
    found = query(
        built,
        "select metric_date, sum(turn_count) as turns, sum(error_turn_count) as failed "
        f"from {aggregate} group by all",
    )
    assert {row["metric_date"]: row["turns"] for row in found} == Counter(
        turn.started_at.date() for turn in turns
    )
    assert sum(row["failed"] for row in found) == sum(turn.error_count > 0 for turn in turns)


def sessions_with_findings(home, finding="%"):
    found = query(home, f"select session_id from fct_findings where finding like '{finding}'")
    return {row["session_id"] for row in found}


@pytest.mark.parametrize("fault", Fault)
def test_each_finding_catches_every_session_with_its_fault(built, org, fault):
    faulty = {each.plan.id for each in org if fault in each.truth.faults}
    assert len(faulty) >= 5
    assert faulty <= sessions_with_findings(built, fault)


def test_under_one_in_a_hundred_healthy_sessions_has_a_finding(built, org):
    healthy = {each.plan.id for each in org if not each.truth.faults}
    assert len(healthy) > 4000
    assert len(healthy & sessions_with_findings(built)) < len(healthy) / 100


def test_every_rule_has_advice_and_a_place_in_the_docs(built):
    rules = {row["finding"] for row in query(built, "select distinct finding from fct_findings")}
    page = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    assert rules == set(ADVICE) == set(Fault)
    assert not [rule for rule in rules if f"| `{rule}` |" not in page]


def test_no_text_leaves_the_lake(built, org):
    # Strings in a DuckDB file are compressed, so its rows are searched as well as its bytes.
    tables = query(built, "select schema_name || '.' || table_name as name from duckdb_tables")
    cells = "".join(
        query(built, f"select string_agg(t::varchar) as all_rows from {table['name']} as t")[0][
            "all_rows"
        ]
        or ""
        for table in tables
    )
    messages = {row["content"] for each in org[:30] for row in each.rows["messages"]}
    prompts = {row["input"][-60:] for each in org[:5] for row in each.rows["steps"] if row["input"]}
    texts = [text for text in messages | prompts if len(text) > 25]
    assert len(texts) > 20
    for text in [*texts, "@example.com"]:
        assert text not in cells
    for text in [*texts[:5], "@example.com"]:
        outside = [p for p in built.root.rglob("*") if p.is_file() and built.lake not in p.parents]
        assert not [path for path in outside if text.encode() in path.read_bytes()]
    assert files_holding(built.lake / "sessions", "@example.com")


def test_real_rows_of_a_developer_org(home):
    run(home, shared("data/dev-org"))
    assert query(home, "select agent_name, is_test, turn_count from fct_sessions order by 3") == [
        {"agent_name": "Agentforce_Employee_Agent", "is_test": True, "turn_count": turns}
        for turns in (0, 1)
    ]
    assert query(
        home, "select topic, duration_ms, ttfr_ms, step_count, error_count from fct_turns"
    ) == [
        {
            "topic": "GeneralFAQ",
            "duration_ms": 810,
            "ttfr_ms": 804,
            "step_count": 2,
            "error_count": 0,
        }
    ]
