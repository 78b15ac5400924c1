from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from stdm.sample import Incident, Recipe, Release, demo_recipe, generate

DAY = date(2026, 3, 9)
NOON, EVENING = (datetime(2026, 3, 9, hour, tzinfo=UTC) for hour in (12, 18))


def look_ups(recipe, agent="Service_Agent"):
    return [
        step
        for conversation in generate(recipe, DAY)
        for step in conversation.rows["steps"]
        if conversation.truth.session.agent_name == agent and step["step_name"] == "Look_Up_Order"
    ]


def test_outage_fails_one_agents_calls_for_its_hours_only(recipe):
    outage = Incident("Service_Agent", "Look_Up_Order", NOON, EVENING, failure_rate=1)
    broken = replace(recipe, incidents=(outage,))

    outcomes = {
        (NOON <= step["started_at"] < EVENING, "HTTP 503" in str(step["error"]))
        for step in look_ups(broken)
    }

    assert outcomes == {(True, True), (False, False)}
    assert look_ups(broken, "Phone_Agent") == look_ups(recipe, "Phone_Agent")


def test_slowdown_multiplies_the_duration_of_a_call(recipe):
    slow = Incident("Service_Agent", "Look_Up_Order", NOON, EVENING, slowdown=10)

    usual, slowed = (
        next(step for step in look_ups(each) if step["started_at"] >= NOON)
        for each in (recipe, replace(recipe, incidents=(slow,)))
    )

    assert slowed["ended_at"] - slowed["started_at"] == 10 * (
        usual["ended_at"] - usual["started_at"]
    )


def test_release_gives_later_sessions_a_new_version_and_planner(recipe):
    released = replace(recipe, releases=(Release("Service_Agent", NOON),))

    seen = {
        (row["agent_version"], conversation.truth.session.started_at >= NOON, row["actor_id"])
        for conversation in generate(released, DAY)
        for row in conversation.rows["participants"]
        if (row["agent_name"], row["role"]) == ("Service_Agent", "AGENT")
        and row["agent_version"] not in ("v0", "NOT_SET")
    }

    assert sorted(each[:2] for each in seen) == [("v3", False), ("v4", True)]
    assert len({planner for *_, planner in seen}) == 2


def test_demo_is_thirty_days_with_an_outage_and_a_slowdown_in_the_last_week():
    demo = demo_recipe(NOON)
    outage, slowdown = demo.incidents

    assert (demo.start, demo.end) == (datetime(2026, 2, 7, 12, tzinfo=UTC), NOON)
    assert outage.failure_rate > 0.5
    assert slowdown.slowdown > 2
    assert NOON - timedelta(days=7) < outage.start < slowdown.end < NOON


def test_incident_in_an_action_that_the_agent_lacks_is_refused():
    with pytest.raises(ValueError, match="Sales_Agent has no action Issue_Refund"):
        Incident("Sales_Agent", "Issue_Refund", NOON, EVENING)


def test_end_without_a_time_zone_is_refused():
    with pytest.raises(ValueError, match="has no time zone"):
        Recipe(10, 1, NOON.replace(tzinfo=None))
