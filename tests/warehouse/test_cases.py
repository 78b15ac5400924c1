"""Forms met in public files: the folders of tests/cases, and the made-up org in the same forms."""

from collections import Counter
from itertools import cycle

import pytest

from stdm.home import Home
from stdm.sample import Recipe, generate, traces, write
from stdm.sample.audit.calls import plan_calls
from stdm.sample.oddities import with_end_type
from stdm.sample.plan import Work
from tests.dealing import END
from tests.support import ROOT, files_holding, query, run, stdm
from tests.traces.made_up import exchange, save, step

CASES = [
    *("confirmation-two-turns/.sfdx", "model-call-error/.sfdx", "topic-entered-twice/.sfdx"),
    *("end-type-escalated", "eval-rebuilt-trace/trace.json", "request-tag-join"),
]
FAILED, CONFIRMED, MOVED, REBUILT = (
    f"01a28359-4b48-7000-8000-00000000000{n}" for n in (1, 3, 4, 8)
)
NOW = "2026-12-21T00:00:00Z"


@pytest.fixture(scope="module")
def org():
    """Half of it is exported with end types, and the other half is traced."""
    made = list(generate(Recipe(sessions_per_day=240, days=1, end=END, prompt_bytes=200)))
    return [with_end_type(each) for each in made[::2]], made[1::2]


@pytest.fixture(scope="module")
def built(once, org):
    def fill(folder):
        exported, traced = org
        write(exported, folder / "given")
        for each, form in zip(traced, cycle(traces.Form)):
            for trace in traces.render(each.plan, form):
                save(folder / "given" / f"{trace['planId']}.json", trace)
        usages = ({"inputTokens": 90, "outputTokens": 10}, {"units": 5000, "output_tokens": 7})
        calls = (step("LLM", 5, data={"prompt_response": {"usage": each}}) for each in usages)
        save(folder / "given" / "usage.json", exchange(*calls, session="half-read"))
        cases = (ROOT / "tests" / "cases" / name for name in CASES)
        run(Home(folder / "home"), folder / "given", *cases, as_of=NOW)

    return Home(once("cases", fill) / "home")


def cells(home, columns, table, session):
    rows = query(home, f"select {columns} from {table} where session_id = '{session}' order by all")
    return [tuple(row.values()) for row in rows]


def test_failed_model_call_is_one_error_that_every_command_shows(built):
    assert cells(built, "error_count", "fct_turns", FAILED) == [(1,)]
    assert "The gateway knows no model" in stdm(built, "session", FAILED).out
    listed = stdm(built, "sessions", "--failed", "--format", "json").json()
    assert FAILED in {row["session_id"] for row in listed}
    assert "made_up_model" in stdm(built, "findings", "--test", "--format", "csv").out


def test_move_between_topics_counts_once(built):
    steps = Counter(cells(built, "step_type, step_name", "fct_steps", MOVED))
    assert (steps["TOPIC_STEP", "loans"], steps["TOPIC_STEP", "verify"]) == (2, 1)
    assert ("topic_loop",) not in cells(built, "finding", "fct_findings", MOVED)


def test_runtimes_tools_are_never_an_unused_action(built):
    own = query(built, "select distinct tool_name from fct_tool_use where not is_built_in")
    assert {"tool_name": "find_book"} in own
    assert ("__end_session_action__", True) in cells(
        built, "tool_name, is_built_in", "fct_tool_use", MOVED
    )


def test_confirmation_is_two_turns_without_the_users_thinking(built):
    columns = "turn_number, is_user_turn, duration_ms, topic, total_tokens"
    assert cells(built, columns, "fct_turns", CONFIRMED) == [
        (1, True, 2020, "loans", 1030),
        (2, True, 1520, "loans", 960),
    ]
    assert "sure" in stdm(built, "session", CONFIRMED).out


def test_trace_rebuilt_from_an_evaluation_is_read_whole(built):
    assert cells(built, "step_type, step_name, duration_ms, is_error", "fct_steps", REBUILT) == [
        ("ACTION_STEP", "renew_loan", None, False),
        ("ErrorStep", "ErrorStep", None, True),
        ("LLM_STEP", "loans_prompt", 800, False),
    ]
    shown = stdm(built, "session", REBUILT).out
    assert all(text in shown for text in ("Renew my loan", "No luck.", "The loan desk is shut"))


def test_usage_that_cannot_be_read_lowers_the_coverage(built):
    columns = "total_tokens, llm_step_count, audited_llm_step_count"
    assert cells(built, columns, "fct_sessions", "half-read") == [(100, 2, 1)]


def test_end_type_escalated_is_an_escalation(built):
    sessions = "from fct_sessions where agent_name = 'Library_Helper' and source = 'stdm'"
    assert query(built, f"select end_reason, outcome {sessions} order by all") == [
        {"end_reason": "Completed", "outcome": None},
        {"end_reason": "Escalated", "outcome": "escalated"},
    ]


def test_request_tags_join_their_requests_and_stay_in_the_lake(built):
    sql = """select t.tagValue__c from GenAIGatewayRequest__dlm r
        join GenAIGatewayRequestTag__dlm t on t.parent__c = r.gatewayRequestId__c"""
    assert stdm(built, "sql", sql, "--format", "json").json() == [
        {"tagValue__c": "Is my book due?"}
    ]
    assert all(built.lake in path.parents for path in files_holding(built.root, "Is my book due?"))


def test_sessions_with_end_types_equal_the_truth(built, org):
    truths = [each.truth.session for each in org[0]]
    found = query(built, "select session_id, end_reason, is_escalated from fct_sessions")
    assert sum(truth.is_escalated for truth in truths) >= 3
    assert {(truth.session_id, truth.end_reason, truth.is_escalated) for truth in truths} <= {
        tuple(row.values()) for row in found
    }


def test_traced_turns_equal_the_truth_in_every_form(built, org):
    expected = Counter(
        (
            each.plan.id,
            turn.topic.name,
            turn.wait_ms,
            sum(step.failure is not None for step in turn.steps),
            sum(
                call.total_tokens
                for call in plan_calls(each.plan, turn)
                if call.step and call.step.work is Work.REASONING
            ),
        )
        for each in org[1]
        for turn in traces.traced_turns(each.plan)
    )
    found = query(
        built, "select session_id, topic, ttfr_ms, error_count, total_tokens from fct_turns"
    )
    traced = {each.plan.id for each in org[1]}
    assert sum(turn[3] for turn in expected) >= 3
    assert Counter(tuple(row.values()) for row in found if row["session_id"] in traced) == expected


def test_without_messages_engagement_is_unknown_and_the_run_says_why(home):
    result = run(home, ROOT / "tests" / "cases" / "no-messages-table", as_of=NOW)
    assert "no messages (AiAgentInteractionMessage) for 2026-12-20" in result.err
    sessions = query(home, "select is_engaged, outcome from fct_sessions")
    assert sessions == [{"is_engaged": None, "outcome": None}] * 2
    assert query(home, "select engagement_rate from agg_agent_daily") == [{"engagement_rate": None}]
