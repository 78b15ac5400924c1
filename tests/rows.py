"""Single source rows, for tests that need only a few."""

from datetime import timedelta

from tests.dealing import END


def turn(key, session, days_ago=0, **cells):
    time = END - timedelta(days=days_ago)
    row = {"interaction_id": key, "session_id": session, "interaction_type": "TURN"}
    return row | {"topic": "Orders", "started_at": time, "ended_at": time} | cells


def step(key, parent, days_ago=0, **cells):
    row = {"step_id": key, "interaction_id": parent, "step_type": "LLM_STEP", "step_name": "Plan"}
    return row | {"started_at": END - timedelta(days=days_ago)} | cells
