from datetime import timedelta

import pytest

from stdm.common.errors import DataRefusedError, StdmError
from stdm.ingest import intake
from stdm.lake.manifest import Verdict
from stdm.lake.store import Lake
from stdm.quality import expectations
from stdm.quality.guard import guard
from stdm.sample import NOT_SET
from tests.dealing import END
from tests.quality.orgs import findings
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows

EARLIER = END - timedelta(seconds=5)


def turns(odd, **cells):
    """200 turns of 10 sessions, of which `odd` have these cells."""
    return [turn(f"t{n}", f"s{n % 10}") | (cells if n < odd else {}) for n in range(200)]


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


def test_known_quirks_and_rows_without_their_parents_raise_nothing(home, tmp_path):
    welcomes = [turn(f"t{n}", f"s{n}", topic=NOT_SET) for n in range(50)]
    steps = [step(f"a{n}", NOT_SET if n < 15 else "not-here-yet") for n in range(50)]
    folder = export(tmp_path / "quirks", {"interactions": welcomes, "steps": steps})
    assert findings(deliver(home, folder, as_of=END)) == []


def test_a_crashed_expectation_is_not_a_pass(home, give, monkeypatch):
    monkeypatch.setattr(expectations, "_COLUMNS", ["table"])
    with pytest.raises(StdmError, match="A check crashed"):
        give(interactions=turns(0))
    assert lake_rows(home, "interactions") == []


def test_one_cause_in_many_files_is_told_once(home, tmp_path):
    for day in range(4):
        rows = [turn(f"t{day}-{n}", None, days_ago=day) for n in range(15)]
        export(tmp_path / "days" / str(day), {"interactions": rows})
    with pytest.raises(DataRefusedError, match=r"and 3 more files: .* in 60 of 60") as refused:
        deliver(home, tmp_path / "days")
    assert str(refused.value).count("Refused") == 1


def test_pulled_days_are_judged_as_one_table(home, tmp_path):
    for day in range(4):
        rows = [turn(f"t{day}-{n}", "s", days_ago=day) for n in range(50)]
        rows[0] |= {"ended_at": "soon"} if day == 0 else {}
        export(tmp_path / "days" / str(day), {"interactions": rows})
    with home.lock():
        lake = Lake.open(home)
        (delivery,) = intake.land_paths(lake, [tmp_path / "days"], END)
        for source in delivery.sources:
            source.day = min(part.day for part in source.parts)
        with lake.connect() as con:
            guard(con, lake, delivery)
    (told,) = [check for check in delivery.checks if check.verdict is not Verdict.PASSED]
    assert (told.verdict, told.odd_rows, told.rows) == (Verdict.WARNED, 1, 200)
    assert told.message.startswith("ssot__AiAgentInteraction__dlm: ")


def test_an_audit_column_gone_blank_holds_only_its_table(home, give):
    def requests(prefix, tokens):
        row = {"session_id": "no_session", "logged_at": END, "model": "gpt", "total_tokens": tokens}
        return [row | {"request_id": f"{prefix}{n}"} for n in range(30)]

    assert findings(give(requests=requests("a", 900))) == []
    rest, alone = give(requests=requests("b", None), interactions=[turn("t", "s")])
    assert findings([alone]) == [("filled_columns", Verdict.BLOCKED, 30)]
    assert findings([rest]) == []
    assert len(lake_rows(home, "interactions")) == 1
    assert len(lake_rows(home, "requests")) == 30
