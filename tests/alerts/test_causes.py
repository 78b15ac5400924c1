from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from stdm.alerts.causes import affected, explain
from stdm.alerts.episode import Episode, Key
from stdm.alerts.incident import Cause, Incident
from tests.metrics.made_marts import AGENT, marts

START = datetime(2026, 10, 7, tzinfo=UTC)
END = START + timedelta(days=1)


def bad_day(metric, unit, scope=(), value=2, usual=1):
    key = Key(metric, AGENT, *scope)
    episode = Episode(key, metric, metric, unit, START, START, END, value, usual)
    return Incident(id="x", opened_at=END, agent=AGENT, episodes=[episode])


def explained(*episode, **changes):
    incident = bad_day(*episode)
    sessions = explain(marts(**changes), incident)
    causes = [(cause.kind, cause.name, round(cause.share, 2)) for cause in incident.causes]
    return causes, incident.session_count, sessions


def test_the_action_comes_before_its_error_pattern_and_its_topic_is_left_out():
    # 25 new errors in Action0 and 5 in Action1. Action3 fails as often as ever.
    failed = "n % 4 = 3 or is_bad_day and (n % 4 = 0 or n % 20 = 1)"
    causes, session_count, sessions = explained("error_rate", "share", failed=failed)
    assert causes == [
        ("action", "Action0", 0.83),
        ("error pattern", "Timed out", 0.75),  # A quarter of any turns would have failed anyway.
    ]
    assert session_count == 55
    assert sessions == ["session-1-0", "session-1-12", "session-1-16"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"version": "if(is_bad_day, 'v2', 'v1')"}, [("version", "v2", 1)]),
        ({"model": "if(is_bad_day, 'large', 'small')"}, [("model", "large", 1)]),
        ({}, []),
    ],
)
@pytest.mark.parametrize(("metric", "unit"), [("ttfr", "ms"), ("tokens", "count")])
def test_a_rise_in_every_turn_is_blamed_only_on_what_is_new(metric, unit, change, expected):
    causes, session_count, _ = explained(metric, unit, ttfr="if(is_bad_day, 3000, 1000)", **change)
    assert (causes, session_count) == (expected, 100)


def test_escalations_are_traced_to_their_topic():
    escalated = "is_bad_day and n % 2 = 1 and n < 80"
    causes, session_count, _ = explained("escalation_rate", "share", escalated=escalated)
    assert (causes[0], session_count) == (("topic", "Topic1", 1), 40)


def test_a_new_error_is_traced_to_its_action_and_not_to_itself():
    failed = "is_bad_day and n % 4 = 2"
    causes, session_count, _ = explained(
        "new_error", "count", ("pattern", "Timed out"), failed=failed
    )
    assert (causes, session_count) == ([("action", "Action2", 1)], 25)


def test_a_slow_action_is_explained_within_its_own_runs():
    ttfr = "if(is_bad_day and n % 5 = 0, 9000, 1000)"
    causes, session_count, _ = explained("ttfr", "ms", ("action", "Action0"), size=400, ttfr=ttfr)
    assert (causes, session_count) == ([("var_tier", "Tier0", 1)], 20)


def test_a_fall_in_traffic_is_traced_to_the_topic_that_went():
    topic = "if(is_bad_day, 'Stays', ['Stays', 'Goes'][1 + n % 2])"
    causes, _, _ = explained("traffic", "count", (), 50, 100, topic=topic)
    assert causes == [("topic", "Goes", 1)]


def test_a_cause_that_an_older_release_stored_still_leads_to_its_sessions():
    stored = '{"kind": "new version", "name": "v2", "share": 1, "label": "error_rate"}'
    incident = bad_day("error_rate", "share")
    incident.causes = [msgspec.json.decode(stored, type=Cause)]
    con = marts(failed="is_bad_day and n < 3", version="if(n = 2, 'v2', 'v1')")
    assert list(affected(con, incident)) == ["session-1-2", "session-1-0", "session-1-1"]
