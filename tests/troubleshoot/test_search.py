from datetime import UTC, datetime

import pytest

from stdm.sample import SMALL_RECIPE, generate
from tests.support import stdm

CONVERSATIONS = list(generate(SMALL_RECIPE))
SOMEONE = CONVERSATIONS[7].plan.user_id


def found(home, *options):
    rows = stdm(home, "sessions", "--format=json", "--limit=999", *options).json()
    return [row["session_id"] for row in rows]


def steps(conversation):
    return [step for turn in conversation.plan.turns for step in turn.steps]


def has_row(table, is_wanted):
    return lambda conversation: any(map(is_wanted, conversation.rows.get(table, [])))


def longest_wait(conversation):
    return max((turn.ttfr_ms or 0 for turn in conversation.truth.turns), default=0)


def has_thumbs_down(conversation):
    feedback = sorted(conversation.rows.get("feedback", []), key=lambda row: row["logged_at"])
    return "BAD" in {row["group_id"]: row["rating"] for row in feedback}.values()


@pytest.mark.parametrize(
    ("options", "is_wanted"),
    [
        (
            ["--text", "TRACKING page"],
            has_row("messages", lambda m: "racking page" in m["content"]),
        ),
        (["--participant", SOMEONE], has_row("participants", lambda p: p["actor_id"] == SOMEONE)),
        (["--participant", SOMEONE[:15]], lambda c: c.plan.user_id == SOMEONE),
        (["--topic", "order_status"], lambda c: "Order_Status" in {t.topic for t in c.truth.turns}),
        (
            ["--action", "Look_Up_Order"],
            has_row("steps", lambda step: "Look_Up_Order" in step["step_name"]),
        ),
        (
            ["--error", "rate limit"],
            lambda c: any(s.failure and "rate limit" in s.failure.message for s in steps(c)),
        ),
        (["--outcome", "escalated"], lambda c: c.truth.session.is_escalated),
        (["--slower-than", "6.5"], lambda c: longest_wait(c) > 6500),
        (
            ["--version", "V3", "--channel", CONVERSATIONS[0].truth.session.channel],
            lambda c: (
                (c.truth.session.agent_version, c.truth.session.channel)
                == ("v3", CONVERSATIONS[0].truth.session.channel)
            ),
        ),
        (
            ["--finding", "unanswered_turn"],
            lambda c: any(t.is_user_turn and t.ttfr_ms is None for t in c.truth.turns),
        ),
        (["--thumbs-down"], has_thumbs_down),
        (
            ["--failed", "--agent", "Service_Agent"],
            lambda c: c.truth.session.error_count and c.truth.session.agent_name == "Service_Agent",
        ),
        (
            ["--since", "2026-10-06", "--until", "2026-10-06"],
            lambda c: c.truth.session.started_at.astimezone(UTC).day == 6,
        ),
    ],
)
def test_a_filter_finds_exactly_its_sessions_the_newest_first(sample_home, options, is_wanted):
    expected = [c.plan.id for c in reversed(CONVERSATIONS) if is_wanted(c)]
    assert 0 < len(expected) < len(CONVERSATIONS)
    assert found(sample_home, *options) == expected


def test_sorted_by_wait_the_slowest_come_first_with_their_waits(sample_home):
    rows = stdm(sample_home, "sessions", "--format=json", "--sort=wait", "--limit=5").json()
    slowest = sorted(CONVERSATIONS, key=longest_wait, reverse=True)[:5]
    assert [(row["session_id"], row["longest_wait_ms"]) for row in rows] == [
        (each.plan.id, longest_wait(each)) for each in slowest
    ]


def test_a_time_in_the_middle_of_a_session_finds_it(sample_home):
    long = max(CONVERSATIONS, key=lambda c: len(c.truth.turns))
    since, until = (datetime.isoformat(long.truth.turns[at].started_at) for at in (-2, -1))
    assert long.plan.id in found(sample_home, "--since", since, "--until", until)


def test_quotes_and_wildcards_in_a_filter_are_only_text(sample_home):
    assert found(sample_home, "--text", "%' or '_") == []


def test_a_cut_list_says_how_many_match(sample_home):
    assert f"first 2 of {len(CONVERSATIONS)}" in stdm(sample_home, "sessions", "--limit=2").err


@pytest.mark.parametrize(
    ("table", "column"),
    [("sessions", "variables"), ("steps", "variables_after"), ("feedback_details", "comment")],
)
def test_text_is_found_wherever_forget_would_find_it(built_home, give, table, column):
    target = next(each for each in CONVERSATIONS if each.rows.get(table))
    give(**{table: [target.rows[table][0] | {column: '{"name": "Zo\\u00eb Quill"}'}]})

    assert found(built_home, "--text", "zoë quill") == [target.plan.id]
    assert target.plan.id in stdm(built_home, "forget", "--match", "zoë quill").err
