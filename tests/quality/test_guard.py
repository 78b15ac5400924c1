from datetime import timedelta

import pytest

from stdm.errors import DataRefusedError, StdmError
from stdm.lake.manifest import Verdict
from stdm.quality import expectations
from stdm.sample import NOT_SET
from tests.dealing import END
from tests.rows import step, turn
from tests.support import lake_rows

EARLIER = END - timedelta(seconds=5)


def turns(odd, **cells):
    """200 turns of 10 sessions, of which `odd` have these cells."""
    return [turn(f"t{n}", f"s{n % 10}") | (cells if n < odd else {}) for n in range(200)]


def findings(judged):
    checks = (check for delivery in judged for check in delivery.checks)
    return [(c.rule, c.verdict, c.odd_rows) for c in checks if c.verdict is not Verdict.PASSED]


@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        ({"ended_at": EARLIER}, "end_after_start"),
        ({"session_id": None}, "parent_keys"),
        ({"started_at": "yesterday"}, "readable_values"),
    ],
)
def test_a_few_odd_rows_warn(give, cells, rule):
    assert findings(give(interactions=turns(2, **cells))) == [(rule, Verdict.WARNED, 2)]


@pytest.mark.parametrize(
    ("odd", "cells", "message"),
    [
        (150, {"ended_at": EARLIER}, "ssot__EndTimestamp__c is before the start in 150 of 200"),
        (200, {"session_id": None}, "ssot__AiAgentSessionId__c is empty in 200 of 200"),
        (200, {"session_id": NOT_SET}, "ssot__AiAgentSessionId__c has a value in 0 of 200"),
        (200, {"topic": NOT_SET}, "ssot__TopicApiName__c has a value in 0 of 200"),
        (3, {"started_at": "yesterday"}, "ssot__StartTimestamp__c is not a time .* in 3 of 200"),
    ],
)
def test_a_broken_column_holds_the_whole_delivery(home, give, odd, cells, message):
    with pytest.raises(DataRefusedError, match=message):
        give(interactions=turns(odd, **cells), steps=[step("a", "t1")])
    assert lake_rows(home, "steps") == []


def test_known_quirks_and_rows_without_their_parents_raise_nothing(give):
    welcomes = [turn(f"t{n}", f"s{n}", topic=NOT_SET) for n in range(50)]
    steps = [step(f"a{n}", NOT_SET if n < 15 else "not-here-yet") for n in range(50)]
    assert findings(give(interactions=welcomes, steps=steps)) == []


def test_a_crashed_expectation_is_not_a_pass(home, give, monkeypatch):
    monkeypatch.setattr(expectations, "_row", lambda measure: {"renamed": 0.0})
    with pytest.raises(StdmError, match="A check crashed"):
        give(interactions=turns(0))
    assert lake_rows(home, "interactions") == []
