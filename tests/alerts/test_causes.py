from datetime import UTC, datetime

import pytest

from stdm.alerts.causes import explain
from stdm.common import duck
from tests.alerts.planting import AGENT, bad_day, first_causes

START = datetime(2026, 10, 7, tzinfo=UTC)


def marts(*, ttfr="1000", version="'v1'", model="'small'", failed="false", escalated="false"):
    """Two days of 100 one-turn sessions. Turn `n` has topic n % 2 and action n % 4."""
    con = duck.connect()
    con.execute(f"""
        create table fct_turns as
        select
            'turn-' || day || '-' || n as turn_id, 'session-' || day || '-' || n as session_id,
            '{AGENT}' as agent_name, false as is_test, n, day = 1 as is_bad_day,
            timestamp '2026-10-06' + to_days(day::int) + to_minutes(n) as started_at,
            'Topic' || n % 2 as topic, {version} as agent_version, {ttfr} as ttfr_ms,
            ttfr_ms as total_tokens, 0 as error_count
        from range(2) days(day), range(100) turns(n);
        create view fct_sessions as
        select *, {escalated} as is_escalated, true as is_engaged, null as end_reason
        from fct_turns;
        create view fct_llm_calls as select turn_id, {model} as model from fct_turns;
        create view fct_steps as
        select
            *, turn_id as step_id, 'ACTION_STEP' as step_type, 'Action' || n % 4 as step_name,
            100 as duration_ms
        from fct_turns;
        create view fct_errors as
        select *, 'Timed out' as error_pattern from fct_steps where {failed}
    """)
    return con


def explained(metric, unit, **changes):
    incident = bad_day(metric, unit, START)
    sessions = explain(marts(**changes), incident)
    causes = [(cause.kind, cause.name, round(cause.share, 2)) for cause in incident.causes]
    return causes, incident.session_count, sessions


def test_the_action_comes_before_its_error_pattern_and_its_topic():
    # 25 new errors in Action0 and 5 in Action1. Action3 fails as often as ever.
    failed = "n % 4 = 3 or is_bad_day and (n % 4 = 0 or n % 20 = 1)"
    causes, session_count, sessions = explained("error_rate", "share", failed=failed)
    assert causes == [
        ("action", "Action0", 0.83),
        ("error pattern", "Timed out", 1),
        ("topic", "Topic0", 0.83),
    ]
    assert session_count == 55
    assert sessions == ["session-1-0", "session-1-12", "session-1-16"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"version": "if(is_bad_day, 'v2', 'v1')"}, [("new version", "v2", 1)]),
        ({"model": "if(is_bad_day, 'large', 'small')"}, [("model", "large", 1)]),
        ({}, []),
    ],
)
@pytest.mark.parametrize(("metric", "unit"), [("ttfr", "ms"), ("tokens", "count")])
def test_a_rise_in_every_turn_is_blamed_only_on_what_is_new(metric, unit, change, expected):
    causes, session_count, _ = explained(metric, unit, ttfr="if(is_bad_day, 3000, 1000)", **change)
    assert (causes, session_count) == (expected, 100)


def test_escalations_are_traced_to_their_topic():
    escalated = "is_bad_day and n % 2 = 1 and n < 40"
    causes, session_count, _ = explained("escalation_rate", "share", escalated=escalated)
    assert (causes[0], session_count) == (("topic", "Topic1", 1), 20)


def test_a_planted_action_is_named_first():
    assert [action == cause for _, action, cause, _ in first_causes(seed=0)] == [True, True]
