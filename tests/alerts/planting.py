"""Marts made straight from a made-up org's plans, and a measure of how often the cause is right.

`python -m tests.alerts.planting 40` measures it over 40 seeds.
"""

import re
import sys
from datetime import UTC, datetime, timedelta
from random import Random

import pyarrow as pa

from stdm.alerts.causes import explain
from stdm.alerts.episode import Episode, Key
from stdm.alerts.incident import Incident
from stdm.common import duck
from stdm.sample import Incident as Planted
from stdm.sample import Recipe, traffic
from stdm.sample.plan import Work
from stdm.sample.sessions import plan_session

AGENT = "Service_Agent"
DAY = timedelta(days=1)
_ACTIONS = {"Look_Up_Order": 300, "Track_Shipment": 900, "Create_Return_Label": 900}
_SHARED = "session_id, turn_id, agent_name, is_test, epoch_ms(at_ms) as started_at"


def marts_of(recipe):
    turns, steps = [], []
    for day in traffic.days_of(recipe):
        for session in (plan_session(recipe, each) for each in traffic.arrivals(recipe, day)):
            for turn in session.turns if session.agent.name == AGENT else ():
                row = {"session_id": session.id, "turn_id": turn.id, "at_ms": turn.start}
                row |= {"agent_name": AGENT, "is_test": session.is_test}
                topic = turn.topic and turn.topic.name
                turns.append(row | {"topic": topic, "v": session.version, "ms": turn.wait_ms})
                steps += [row | _step(step) for step in turn.steps if step.action or step.failure]
    con = duck.connect()
    con.register("t", pa.Table.from_pylist(turns))
    con.register("s", pa.Table.from_pylist(steps))
    con.execute(f"""
        create table fct_turns as
            select {_SHARED}, topic, v as agent_version, ms as ttfr_ms, 0 as error_count from t;
        create table fct_steps as
            select {_SHARED}, step_id, step_type, step_name, duration_ms, error_pattern from s;
        create table fct_errors as from fct_steps where error_pattern is not null;
        create table fct_llm_calls (turn_id varchar, model varchar);
    """)
    return con


def _step(step):
    is_action = step.work is Work.ACTION
    return {
        "step_id": step.id,
        "step_type": "ACTION_STEP" if is_action else "LLM_STEP",
        "step_name": step.action.name if is_action else "Reasoning",
        "duration_ms": step.end - step.start,
        "error_pattern": step.failure and re.sub(r"'.*'|\S*[\d@]\S*", "<*>", step.failure.message),
    }


def bad_day(metric, unit, start):
    episode = Episode(Key(metric, AGENT), metric, metric, unit, start, start, start + DAY, 2, 1)
    return Incident(id="x", opened_at=start + DAY, agent=AGENT, episodes=[episode])


def first_causes(seed):
    """For errors and for TTFR: the planted action, the first cause, and how far the metric rose."""
    rng = Random(seed)
    start = datetime(2026, 9, 21, tzinfo=UTC) + seed % 7 * DAY
    failing, slow = rng.choice(list(_ACTIONS)), rng.choice(list(_ACTIONS))
    rate = 0.5 if failing == "Create_Return_Label" else 0.32
    planted = (
        Planted(AGENT, failing, start, start + DAY, failure_rate=rate),
        Planted(AGENT, slow, start, start + DAY, slowdown=14_000 / _ACTIONS[slow]),
    )
    con = marts_of(Recipe(500, 15, start + DAY, seed=seed, incidents=planted))
    cases = [
        ("error_rate", "share", failing, "avg((turn_id in (select turn_id from fct_errors))::int)"),
        ("ttfr", "ms", slow, "quantile_cont(ttfr_ms, 0.95)"),
    ]
    for metric, unit, action, measure in cases:
        incident = bad_day(metric, unit, start)
        explain(con, incident)
        by_side = f"group by started_at >= {duck.timestamp(start)} order by min(started_at)"
        before, during = duck.values(con, f"select {measure} from fct_turns {by_side}")
        yield metric, action, incident.causes and incident.causes[0].name, during / before


if __name__ == "__main__":
    results = [result for seed in range(int(sys.argv[1])) for result in first_causes(seed)]
    for name in ("error_rate", "ttfr"):
        own = [result for result in results if result[0] == name]
        rises = sorted(rise for *_, rise in own)
        right = sum(action == cause for _, action, cause, _ in own)
        print(f"{name}: first in {right} of {len(own)}; median rise {rises[len(own) // 2]:.1f}x")
