"""The audit's truth comes from the plan. These tests read its rows instead, and must agree."""

from collections import Counter
from dataclasses import replace
from itertools import islice
from statistics import mean

from stdm.catalog import TABLES
from stdm.sample import NOT_SET, generate


def own_requests(conversation):
    session_id = f'"{conversation.plan.id}"'
    return [row for row in conversation.rows.get("requests", []) if row["session_id"] == session_id]


def test_week_has_rows_in_every_table(week_rows):
    assert week_rows.keys() == TABLES.keys()


def test_audit_changes_no_tracing_row(recipe, week):
    plain = islice(generate(replace(recipe, with_audit=False)), 200)

    assert [each.rows for each in plain] == [
        {name: rows for name, rows in each.rows.items() if TABLES[name].is_core}
        for each in week[:200]
    ]


def test_without_audit_only_escalation_and_silence_give_an_outcome(recipe):
    truths = [
        each.truth.session for each in islice(generate(replace(recipe, with_audit=False)), 200)
    ]

    assert {truth.outcome for truth in truths} == {"escalated", "unengaged", None}
    assert {(truth.llm_call_count, truth.total_tokens) for truth in truths} == {(None, None)}


def test_session_counts_the_requests_that_name_it(week):
    for conversation in week:
        tokens = [row["total_tokens"] for row in own_requests(conversation)]
        truth = conversation.truth.session

        expected = (len(tokens), sum(tokens)) if tokens else (None, None)
        assert (truth.llm_call_count, truth.total_tokens) == expected


def test_each_question_makes_two_calls_that_no_step_points_at(week):
    for conversation in filter(own_requests, week):
        pointing = sum(row["generation_id"] != NOT_SET for row in conversation.rows["steps"])
        questions = sum(turn.topic is not None for turn in conversation.truth.turns)

        assert len(own_requests(conversation)) == pointing + 2 * questions


def test_every_audit_row_leads_to_a_row_that_exists(week_rows):
    def ids(link):
        column = link.target or TABLES[link.table].key
        return {row[column].strip('"') for row in week_rows[link.table]}

    for table in TABLES.values():
        if not table.is_core and (links := [*table.parents, *table.lookups]):
            known = [(link.column, ids(link)) for link in links]
            for row in week_rows[table.name]:
                assert any(row[column].strip('"') in found for column, found in known)


def test_usage_repeats_the_gateways_tokens_and_meters_only_actions(week):
    for conversation in filter(own_requests, week):
        usage = conversation.rows.get("usage", [])
        repeated = Counter(row["total_tokens"] for row in usage if row["unit_type"] == "PROMPT")

        assert repeated <= Counter(row["total_tokens"] for row in own_requests(conversation))
        assert {row["unit_type"] for row in usage if row["is_metered"] == "true"} <= {"ACTION"}


def test_outcome_follows_the_latest_scores(week, week_rows):
    scorers = {
        row["definition_id"]: row["source_reference"] for row in week_rows["tag_definitions"]
    }
    tags = {
        row["tag_id"]: (scorers[row["definition_id"]], row["value"]) for row in week_rows["tags"]
    }
    seen, revised = set(), 0
    for conversation in week:
        truth = conversation.truth.session
        rows = sorted(conversation.rows.get("tag_associations", []), key=lambda r: r["created_at"])
        scores = [tags[row["tag_id"]] for row in rows]
        deflection = int(dict(scores).get("std_Deflection_Score", 0))
        abandonment = dict(scores).get("std_Abandonment_Score")
        matches = {
            "escalated": truth.is_escalated,
            "unengaged": not truth.is_engaged,
            "deflected": deflection >= 4,
            "abandoned": abandonment == "TRUE",
            "ambiguous": abandonment in ("FALSE", "Unsure"),
        }

        assert truth.outcome == next((name for name in matches if matches[name]), None)
        seen.add(truth.outcome)
        revised += deflection != int(dict(reversed(scores)).get("std_Deflection_Score", 0))
    assert seen == {*matches, None}
    assert revised > 20


def test_trade_customers_are_escalated_twice_as_often_as_standard_ones(week):
    def rate(tier):
        sessions = (each.truth.session for each in week if each.plan.customer["tier"] == tier)
        return mean(session.is_escalated for session in sessions if session.is_engaged)

    assert rate("Trade") > 2 * rate("Standard")
