"""The truth comes from the plan. These tests read the rows instead, and must agree with it."""

import re
from datetime import timedelta

from stdm.sample import NOT_SET

MS = timedelta(milliseconds=1)
FAILED_OUTPUT = re.compile(r"ACTION_ERROR_RESPONSE|status(__)?(\"|&quot;):(\"|&quot;)error")


def has_failed(step):
    error = step["error"] or NOT_SET
    is_placeholder = error in (NOT_SET, "None") or "mgr.step.error" in error
    return not is_placeholder or bool(FAILED_OUTPUT.search(step["output"]))


def real_times(message, other):
    return [time for time in (message["sent_at"], message[other]) if time and time.year > 1970]


def turn_rows(conversation):
    return [row for row in conversation.rows["interactions"] if row["interaction_type"] == "TURN"]


def children(conversation, table, turn):
    key = turn["interaction_id"]
    return [row for row in conversation.rows[table] if row["interaction_id"] == key != NOT_SET]


def is_from_user(conversation, message):
    if message["message_type"]:
        return message["message_type"] == "Input"
    roles = {row["participant_id"]: row["role"] for row in conversation.rows["participants"]}
    return roles[message["participant_id"]] == "USER"


def each_turn(week):
    for conversation in week:
        rows = sorted(turn_rows(conversation), key=lambda row: row["started_at"])
        for row, truth in zip(rows, conversation.truth.turns, strict=True):
            yield conversation, row, truth


def test_turn_has_the_topic_and_duration_of_its_row(week):
    for _, row, truth in each_turn(week):
        topic = re.sub(r"_(16j[0-9A-Za-z]{12}|PlannerPreview-.*)$", "", row["topic"])

        assert (truth.turn_id or NOT_SET) == row["interaction_id"]
        assert (truth.topic or NOT_SET) == topic
        assert truth.duration_ms == (row["ended_at"] - row["started_at"]) / MS


def test_turn_counts_the_steps_and_failures_that_point_at_it(week):
    for conversation, row, truth in each_turn(week):
        steps = children(conversation, "steps", row)

        assert truth.step_count == len(steps)
        assert truth.error_count == sum(map(has_failed, steps))


def test_ttfr_runs_from_the_first_questions_end_to_the_first_replys_start(week):
    for conversation, row, truth in each_turn(week):
        asked, replied = [], []
        for message in children(conversation, "messages", row):
            if is_from_user(conversation, message):
                asked.append(max(real_times(message, "ended_at")))
            else:
                replied.append(min(real_times(message, "started_at")))

        assert truth.is_user_turn == bool(asked)
        assert truth.ttfr_ms == ((min(replied) - min(asked)) / MS if asked and replied else None)


def test_session_ends_by_its_end_step_or_a_day_of_silence(recipe, week):
    for conversation in week:
        truth, turns = conversation.truth.session, turn_rows(conversation)
        steps = conversation.rows["steps"]
        reason = next((s["step_name"] for s in steps if s["step_type"] == "SESSION_END"), None)
        last = turns[-1]["ended_at"] if turns else conversation.rows["sessions"][0]["started_at"]
        is_ended = bool(reason) or recipe.end - last >= timedelta(hours=24)
        duration = (last - turns[0]["started_at"]) / MS if turns and is_ended else None

        assert (truth.end_reason, truth.is_ended, truth.duration_ms) == (reason, is_ended, duration)
        assert truth.is_escalated == (reason == "CLOSED_TRANSFERRED")


def test_session_is_engaged_when_the_user_said_anything(week):
    for conversation in week:
        spoke = any(is_from_user(conversation, row) for row in conversation.rows["messages"])

        assert conversation.truth.session.is_engaged == spoke


def test_previews_and_drafts_are_test_traffic(week):
    for conversation in week:
        channel = conversation.rows["sessions"][0]["channel"]
        is_preview = channel in ("Builder", "Builder: Voice Preview", "Unknown (Internal)")
        is_draft = any(
            row["agent_version"] == "v0" or row["actor_id"].startswith("PlannerPreview-")
            for row in conversation.rows["participants"]
        )

        assert conversation.truth.session.is_test == (is_preview or is_draft)
