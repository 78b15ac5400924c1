"""What each kind of step becomes."""

import json

import pytest

from stdm.home import Home
from tests.support import deliver, lake_rows, query, run, shared
from tests.traces.made_up import action, at, exchange, save, step, trace

USAGE = {"prompt_tokens": 700, "completion_tokens": 20, "total_tokens": 720}
CALL = {"content": "", "tool_invocations": [{"function": {"name": "find"}}], "usage": USAGE}
TRACES = [
    exchange(
        step("SessionInitialState", 1, data={"variable_values": {"tier": "gold"}}),
        step("NodeEntryState", 2, data={"agent_name": "front_desk"}),
        step(
            "LLM",
            10,
            data={"agent_name": "Front Desk", "prompt_content": "Route this."},
            tools_sent=["see_repairs", "go_to_sales", "opening_hours"],
            response_messages=[{"tool_invocation": {"name": "see_repairs"}}],
        ),
        step("Transition", 20, data={"from_agent": "Front Desk", "to_agent": "repairs"}),
        step(
            "EnabledTools",
            21,
            data={
                "enabled_tools": ["find", "quote"],
                "runtime_withheld_actions": [{"developer_name": "refund"}],
            },
        ),
        step("LLM", 30, 90, data={"prompt_response": json.dumps(CALL)}),
        action("MCP Register Tool find", 91),
        action("Find_Bike", 92, 300, input={"tag": 7}, output={"success": False}),
        action(
            "Quote", 25, 400, errors=[{"title": "Timeout", "status": 504, "detail": "No reply"}]
        ),
        step(
            "VariableUpdate",
            401,
            data={"variable_updates": [{"variable_name": "bay", "variable_new_value": 3}]},
        ),
        step("Daydream", 402, message={"about": "hills"}),
        step("OutputEvaluation", 900, 1500, category="UNGROUNDED", reason="No source."),
        step("Guardrails", 900, instructionAdherence="LOW\n\nOff.", taskResolution="UNRESOLVED"),
        plan="new",
    ),
    trace(
        step("UserInput", message="Hello"),
        step("UpdateTopic", topic="Repairs", availableFunctions=["Quote"]),
        step("LLMExecution", 100, 300, promptName="Initial", promptResponse="Hi."),
        step("LLMExecution", 310, 500, promptName="AiCopilot__ReactValidationPrompt"),
        step("Reasoning", reason="SMALL_TALK: A greeting."),
        step("PlannerResponse", message="Hi."),
        plan="old",
        session="session-2",
        topic="Repairs",
    ),
    trace(
        step("NodeEntryState", data={"agent_name": "desk"}), plan="timeless", session="session-3"
    ),
]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """Gives the named cells of a table's rows, by key."""
    folder = tmp_path_factory.mktemp("traces")
    home = Home(folder / "home")
    # A trace's times are UTC, whatever clock the home's exports use.
    save(home.settings_file, '[input]\nclock_zone = "Asia/Tokyo"\n')
    deliver(home, save(folder / "all.json", TRACES))

    def cells(table, key, *columns):
        return {row.pop(key): tuple(row.values()) for row in lake_rows(home, table, key, *columns)}

    return cells


def test_turn_spans_its_steps_and_has_its_real_topic(rows):
    assert rows("interactions", "interaction_id", "topic", "started_at", "ended_at") == {
        "new": ("repairs", at(0), at(1500)),
        "old": ("Repairs", at(100), at(500)),
        "timeless": ("desk", None, None),
    }


def test_step_keys_sort_by_position_and_only_bookkeeping_is_left_out(rows):
    steps = rows("steps", "step_id", "step_type")

    assert [steps[key][0] for key in sorted(steps) if key.startswith("new")] == [
        *("LLM_STEP", "TOPIC_STEP", "LLM_STEP", "ACTION_STEP", "ACTION_STEP"),
        *("VARIABLE_UPDATE_STEP", "DaydreamStep", "LLM_STEP", "TRUST_GUARDRAILS_STEP"),
    ]


def test_action_fails_by_its_errors_and_not_by_its_output(rows):
    steps = rows("steps", "step_name", "payload_status", "error", "input", "output")

    assert steps["Quote"][:2] == ("error", "Timeout: No reply")
    assert steps["Find_Bike"][:2] == ("success", None)
    assert json.loads(steps["Find_Bike"][2])["actionInput"] == {"tag": 7}
    assert json.loads(steps["Find_Bike"][3])["actionResponse"]["success"] is False


def test_each_check_gives_its_verdict_once(rows):
    steps = rows("steps", "step_id", "groundedness", "adherence", "task_resolution")

    assert {key: verdicts for key, verdicts in steps.items() if any(verdicts)} == {
        "new:00012": ("ungrounded", None, None),
        "new:00013": (None, "low", "unresolved"),
        "old:00003": ("small_talk", None, None),
    }


def test_model_call_lists_its_node_and_tools_without_transitions(rows):
    steps = rows("steps", "step_id", "attributes")
    router, worker = (
        list(json.loads(steps[key][0]).values()) for key in ("new:00003", "new:00006")
    )

    assert router == ["front_desk", ["opening_hours"], [], []]
    assert worker == ["repairs", ["find", "quote"], ["refund"], ["find"]]


def test_tokens_are_recorded_only_where_the_trace_has_them(rows):
    assert rows("requests", "request_id", "feature", "total_tokens") == {
        "new:00006": ("trace", 720)
    }


def test_variables_are_flat_objects(rows):
    steps = rows("steps", "step_id", "variables_before", "variables_after")

    assert steps["new:00010"] == ('{"bay":null}', '{"bay":3}')
    assert rows("sessions", "session_id", "variables")["session-1"] == ('{"tier":"gold"}',)


def test_untimed_messages_lie_at_the_ends_of_their_turn(rows):
    messages = rows("messages", "message_id", "message_type", "sent_at")

    assert messages["old:00000"] == ("Input", at(100))
    assert messages["old:00005"] == ("Output", at(500))


DOWN = [{"message": "Down"}]
FAILURE = step("PlannerResponse", 9, message="Sorry.", responseType="Failure")
SAID = step("PlannerResponse", 9, message="One moment.")
FORMS = {
    "reply": [FAILURE],
    "told-thrice": [action("Quote", errors=DOWN), step("Error", message="Down"), FAILURE],
    "rowless": [step("BeforeReasoning", errors=DOWN)],
    "unknown": [step("Daydream", message={}, error="Down")],
    "call": [step("FunctionCall", function={"name": "Quote"}, errors=DOWN)],
    "healthy": [step("LLM", errors=[], error=None)],
}


def test_any_step_can_fail_and_each_failure_counts_once(home, tmp_path):
    deliver(home, save(tmp_path / "a.json", [exchange(*v, plan=k) for k, v in FORMS.items()]))

    steps = lake_rows(home, "steps", "interaction_id", "step_type", "error_message")
    assert [tuple(row.values()) for row in steps if row["error_message"]] == [
        ("call", "ACTION_STEP", "Down"),
        ("reply", "ErrorStep", "The response is a failure"),
        ("rowless", "ErrorStep", "Down"),
        ("told-thrice", "ACTION_STEP", "Down"),
        ("unknown", "DaydreamStep", "Down"),
    ]


def test_second_reply_or_late_check_with_no_user_between_starts_no_turn(home, tmp_path):
    late = trace(step("UserInput", 0, message="Hi"), SAID, step("Guardrails", 5000), plan="late")
    deliver(home, save(tmp_path / "a.json", [exchange(SAID, action("Quote", 10, 990)), late]))

    assert len(lake_rows(home, "interactions", "interaction_id")) == 2


def test_real_traces_reach_the_facts(home):
    run(home, shared("data/traces"))

    turns = {row["turn_id"][:8]: row for row in query(home, "from fct_turns")}
    assert len(turns) == 9
    assert (turns["dc7b22fc"]["topic"], turns["dc7b22fc"]["duration_ms"]) == ("greeting", 1840)
    assert sum(turn["agent_name"] == "HelloWorld" for turn in turns.values()) == 6
    assert query(home, "select turn_id[:8] as turn, step_name from fct_steps where is_error") == [
        {"turn": "a5ba3cf7", "step_name": "Check_Weather"}
    ]
