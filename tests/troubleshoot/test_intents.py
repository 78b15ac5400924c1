import csv
import io
from collections import Counter

import pytest

from stdm.common import duck
from stdm.sample import SMALL_RECIPE, generate
from tests.support import stdm

CONVERSATIONS = list(generate(SMALL_RECIPE))
LIVE = [each for each in CONVERSATIONS if not each.plan.is_test]


def listed(home, *options):
    return stdm(home, "intents", "--format", "json", *options).json()


def change_marts(home, sql):
    with duck.connect(home.warehouse) as con:
        con.execute(sql)


@pytest.fixture
def fortnight(built_home):
    """Requests over two weeks of November. Each group's first ones are those that failed."""
    change_marts(
        built_home,
        """
        delete from fct_moments;
        insert into fct_moments by name
        select
            intent, 'm' || intent || day || n as moment_id, 's' || day || n as session_id,
            false as is_test, make_date(2026, 11, day) as moment_date, quality as quality_score,
            n < escalated as is_escalated,
            n >= escalated and n < escalated + abandoned as is_abandoned
        from (values
            ('Track', 1, 300, 15, 15, 4.5), ('Track', 14, 200, 10, 10, 4.5),
            ('Dispute', 1, 50, 20, 0, 3), ('Dispute', 14, 50, 20, 0, 3),
            ('Recall', 14, 40, 0, 6, 2),
            ('Rare', 1, 1, 1, 0, null),
            (null, 14, 9, 0, 0, null)
        ) as planted (intent, day, total, escalated, abandoned, quality)
        inner join range(300) as numbers (n) on n < total""",
    )
    return built_home


def test_an_intent_is_marked_only_with_evidence(fortnight):
    assert [
        (row["name"], row["failure_rate"], row["is_most_failing"], row["trend"])
        for row in listed(fortnight)
    ] == [
        ("Dispute", 0.4, True, "steady"),
        ("Recall", 0.15, False, "new"),
        ("Track", 0.1, False, "falling"),
        ("Rare", 1, False, "steady"),
    ]
    assert "9 of 650 requests" in stdm(fortnight, "intents").err


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ("volume", "Track Dispute Recall Rare"),
        ("escalation", "Rare Dispute Track Recall"),
        ("abandonment", "Recall Track Dispute Rare"),
        ("quality", "Recall Dispute Track Rare"),
        ("trend", "Recall Dispute Rare Track"),
    ],
)
def test_each_order_puts_its_worst_first_and_the_unknown_last(fortnight, order, names):
    assert [row["name"] for row in listed(fortnight, "--sort", order)] == names.split()


def test_each_intent_has_its_requests_its_sessions_and_examples_from_the_lake(sample_home):
    moments = [moment for each in LIVE for moment in each.truth.moments]
    summaries = {
        m["moment_id"]: m["request_summary"] for c in LIVE for m in c.rows.get("moments", ())
    }
    rows = listed(sample_home)
    assert {row["name"]: row["request_count"] for row in rows} == Counter(m.intent for m in moments)
    for row in rows:
        own = [moment for moment in moments if moment.intent == row["name"]]
        failed = {m.session_id for m in own if m.is_escalated or m.is_abandoned}
        first = row["examples"][0]
        assert row["failure_rate"] == pytest.approx(len(failed) / len(own))
        assert first["session_id"] in (failed or {m.session_id for m in own})
        assert first["request"] in {summaries[m.moment_id] for m in own}
        assert first["reason"].startswith("The agent")

    name = rows[0]["name"]
    assert rows[0]["examples"][0]["reason"] in stdm(sample_home, "intents").out
    table = csv.DictReader(io.StringIO(stdm(sample_home, "intents", "--format", "csv").out))
    assert rows[0]["examples"][0]["session_id"] in next(table)["examples"].split()
    found = stdm(sample_home, "sessions", "--intent", name.upper(), "--format", "json").json()
    assert {row["session_id"] for row in found} == {
        c.plan.id for c in CONVERSATIONS if name in {m.intent for m in c.truth.moments}
    }


def test_an_org_without_intents_is_told_the_switch_and_gets_its_topics(built_home):
    change_marts(built_home, "delete from fct_moments")
    result = stdm(built_home, "intents", "--format", "json")
    asked = [
        (each.truth.session, [turn.topic for turn in each.truth.turns if turn.is_user_turn])
        for each in LIVE
    ]
    raised = Counter(topic for _, topics in asked for topic in set(topics))
    escalated = Counter(topics[-1] for session, topics in asked if session.is_escalated)
    assert "turn on Agent Optimization" in result.err
    assert escalated
    assert {
        (r["by"], r["name"], r["request_count"], r["escalation_rate"]) for r in result.json()
    } == {("topic", name, count, escalated[name] / count) for name, count in raised.items()}
