"""The rows must be as awkward as an org's, or tests built on them prove too little."""

import re
import zlib
from dataclasses import replace
from itertools import islice
from statistics import mean

import pytest

from stdm.sample import NOT_SET, generate

ODD_CELLS = {
    "keyless turn": ("interactions", "interaction_id", "^NOT_SET$"),
    "draft topic": ("interactions", "topic", "_PlannerPreview-"),
    "unknown version": ("participants", "agent_version", "^NOT_SET$"),
    "untyped message": ("messages", "message_type", "^None$"),
    "time in 1970": ("messages", "started_at", "^1970"),
    "streamed message": ("messages", "ended_at", "^2026"),
    "older action name": ("steps", "step_name", r"_16j\w{12}\.\w+_179\w{12}$"),
    "Help's step type": ("steps", "step_type", "^FunctionStep$"),
    "guide's step type": ("steps", "step_type", "^LLM_REASONING_STEP$"),
    "error placeholder": ("steps", "error", "mgr.step.error"),
    "email in an error": ("steps", "error", "@example.com"),
    "indented payload": ("steps", "output", '"historyEntryType" : "ACTION_ERROR_RESPONSE"'),
    "repr payload": ("steps", "output", r"^\[{'name': "),
    "dotted payload": ("steps", "output", '"mgr.tool.status":"error"'),
    "compact payload": ("steps", "output", '"__action_execution_status__":"error"'),
    "escaped payload": ("steps", "output", "&quot;"),
    "indented resolution": ("steps", "output", '"value" : "UNRESOLVED"'),
    "repr groundedness": ("steps", "output", "'llmResponse': 'category=NOT_GROUNDED"),
    "quoted session id": ("requests", "session_id", '^"019'),
    "call of no session": ("requests", "session_id", '^"no_session"$'),
    "call without tokens": ("requests", "total_tokens", "^0$"),
    "model's payload spelling": ("requests", "model", "^llmgateway__"),
    "toxic content": ("content_qualities", "is_toxic", "true"),
    "personal detail": ("content_categories", "category", "EMAIL_ADDRESS"),
    "prompt attack": ("content_categories", "value", "^true$"),
    "feedback by group only": ("feedback", "generation_id", "^NOT_SET$"),
    "feedback without a rating": ("feedback", "rating", "^None$"),
    "unmetered action": ("usage", "skip_reason", "NON_BILLABLE"),
    "score only on its tag": ("tag_associations", "value", "^NOT_SET$"),
}


def roles(conversation):
    return [row["role"] for row in conversation.rows["participants"]]


ODD_SESSIONS = {
    "no turns": lambda each: not each.rows["interactions"],
    "no agent row": lambda each: "AGENT" not in roles(each),
    "repeated participants": lambda each: roles(each).count("USER") > 1,
    "welcome only": lambda each: [turn.topic for turn in each.truth.turns] == [None],
    "ended by silence": lambda each: each.truth.session.is_ended and not each.plan.close,
    "still open": lambda each: not each.truth.session.is_ended,
    "crosses midnight": lambda each: len({turn.started_at.day for turn in each.truth.turns}) > 1,
    "unanswered turn": lambda each: any(
        turn.is_user_turn and turn.ttfr_ms is None for turn in each.truth.turns
    ),
    "error only in a payload": lambda each: any(
        row["error"] == NOT_SET and "errors" in row["output"] for row in each.rows["steps"]
    ),
    "step without its request's id": lambda each: any(
        row["request_id"] == NOT_SET != row["generation_id"] for row in each.rows["steps"]
    ),
    "usage but no audit rows": lambda each: "usage" in each.rows and "requests" not in each.rows,
    "audit rows but no usage": lambda each: "responses" in each.rows and "usage" not in each.rows,
    "revised feedback": lambda each: (
        len(rows := each.rows.get("feedback", [])) > len({row["group_id"] for row in rows})
    ),
}


@pytest.mark.parametrize("quirk", ODD_CELLS)
def test_week_holds_each_odd_value(week_rows, quirk):
    table, column, pattern = ODD_CELLS[quirk]

    assert any(re.search(pattern, str(row[column])) for row in week_rows[table])


@pytest.mark.parametrize("quirk", ODD_SESSIONS)
def test_week_holds_each_odd_session(week, quirk):
    assert any(map(ODD_SESSIONS[quirk], week))


def test_checks_overlap_and_outlast_the_reply(week):
    conversation = next(
        each
        for each in week
        if each.truth.session.agent_name == "Service_Agent"
        and [bool(turn.ttfr_ms) for turn in each.truth.turns] == [False, True]
    )
    steps = {row["step_name"]: row for row in conversation.rows["steps"]}
    checks = [steps["InstructionAdherence"], steps["Atlas__GroundednessValidationPrompt"]]
    turn = conversation.truth.turns[1]
    first_end = min(check["ended_at"] for check in checks)

    assert max(check["started_at"] for check in checks) < first_end
    assert (first_end - turn.started_at).total_seconds() * 1000 > turn.ttfr_ms


def test_personal_details_are_from_ranges_reserved_for_fiction(week_rows):
    text = " ".join(row["content"] for row in week_rows["messages"])

    assert set(re.findall(r"@(\w+\.\w+)", text)) == {"example.com"}
    assert set(re.findall(r"\+1 \d{3}-(\d{3}-\d{2})", text)) == {"555-01"}


def test_default_prompts_are_as_long_as_real_ones_and_compress_like_prose(recipe):
    conversations = islice(generate(replace(recipe, prompt_bytes=12_000)), 30)
    inputs = [row["input"].encode() for each in conversations for row in each.rows["steps"]]
    prompts = [text for text in inputs if b"system" in text]

    assert 10_000 < mean(map(len, prompts)) < 17_000
    assert 3 < mean(len(prompt) / len(zlib.compress(prompt)) for prompt in prompts) < 8
