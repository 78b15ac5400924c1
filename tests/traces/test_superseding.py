"""A turn counts once, however many times and ways it comes."""

import pytest

from stdm.catalog import TABLES
from stdm.lake.store import Lake
from tests.support import deliver, lake_rows
from tests.traces.made_up import START, action, at, exchange, project, save, step

LONG = exchange(action("Find_Bike", 5, errors=[{"message": "Down"}]), action("Quote", 9))
SHORT = exchange(action("Find_Bike", 5))


def steps(home):
    return [tuple(row.values()) for row in lake_rows(home, "steps", "step_name", "error")]


def test_rewritten_trace_replaces_its_turn_and_the_old_one_is_a_repeat(home, tmp_path):
    seen = []
    for version, overwrites in ((LONG, False), (SHORT, False), (LONG, False), (LONG, True)):
        deliver(home, save(tmp_path / "turn.json", version), overwrites=overwrites)
        seen.append(steps(home))

    long, short = [("Find_Bike", "Down"), ("Quote", None)], [("Find_Bike", None)]
    assert seen == [long, short, short, long]


def test_later_copy_in_one_delivery_wins_and_the_agent_is_kept(home, tmp_path):
    deliver(home, project(tmp_path / "shop", LONG), save(tmp_path / "lone.json", SHORT))

    assert steps(home) == [("Find_Bike", None)]
    assert {"agent_name": "Bike_Shop"} in lake_rows(home, "participants", "agent_name")


def test_session_is_rebuilt_when_its_turn_only_loses_a_step_but_not_for_a_repeat(home, tmp_path):
    shorter = LONG | {"plan": [*LONG["plan"][:2], step("Event"), LONG["plan"][3]]}
    batches = []
    for version in (LONG, LONG, shorter):
        deliver(home, save(tmp_path / "turn.json", version))
        batches += [part.batch for part in Lake.open(home).parts(TABLES["sessions"])]

    assert batches == [1, 1, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_session_starts_with_its_earliest_trace_in_either_order(home, tmp_path, order):
    for each in [exchange(), exchange(plan="plan-2", start=86_400_000)][::order]:
        deliver(home, save(tmp_path / "turn.json", each))

    assert lake_rows(home, "sessions", "started_at") == [{"started_at": at(0)}]


@pytest.mark.parametrize("order", [1, -1])
def test_orgs_rows_replace_a_traces_in_either_order(home, tmp_path, give, order):
    session = {"session_id": "session-1", "started_at": START}
    turn = {"interaction_id": "plan-1", "started_at": START}
    exported = {
        "sessions": [session | {"channel": "Builder"}],
        "participants": [session | {"participant_id": "x", "role": "AGENT", "agent_name": "Real"}],
        "interactions": [session | turn | {"interaction_type": "TURN", "topic": "Billing"}],
        "steps": [turn | {"step_id": "s", "step_type": "ACTION_STEP", "step_name": "Bill"}],
    }
    confirmed = LONG | {"plan": [*LONG["plan"], action("Book", 3000)]}
    root = project(tmp_path / "shop", confirmed, exchange(plan="plan-2", start=5000))

    for arrive in [lambda: give(**exported), lambda: deliver(home, root)][::order]:
        arrive()

    turns = lake_rows(home, "interactions", "interaction_id", "data_source")
    assert [row["data_source"] == "trace" for row in turns] == [False, True]
    assert lake_rows(home, "steps", "step_name") == [{"step_name": "Bill"}]
    assert lake_rows(home, "participants", "agent_name") == [{"agent_name": "Real"}]
    assert lake_rows(home, "sessions", "data_source") != [{"data_source": "trace"}]
