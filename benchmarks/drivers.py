"""How often a comparison finds what was planted, and how often it finds what is not there.

    python -m benchmarks.drivers FIRST_SEED SEEDS

Each seed is a week against a week at 300 sessions a day. A generated session depends on no other,
so a pool is planned once for each case, and each seed draws its two weeks from the pools.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from stdm.common import duck
from stdm.metrics import METRICS
from stdm.sample import Recipe, Shift, traffic
from stdm.sample.audit.calls import plan_calls
from stdm.sample.audit.scores import Scorer, plan_scores
from stdm.sample.plan import Session, Work
from stdm.sample.sessions import plan_session
from stdm.sample.truth import truth_of
from stdm.sample.values import to_ms
from stdm.troubleshoot.compare import Comparison, compare
from stdm.troubleshoot.compare.sides import Sides

END = datetime(2026, 10, 8, tzinfo=UTC)
_START = END - timedelta(days=60)
_WEEKS = Sides((date(2026, 9, 24), date(2026, 9, 30)), (date(2026, 10, 1), date(2026, 10, 7)), None)
_LIVE_IN_A_WEEK = 300 * 7 * 0.93
_FACTS = {"sessions": "session", "turns": "turn", "steps": "step", "llm_calls": "call"}

PLANTED = [
    ("escalation_rate", Shift("topic", "Returns", _START, escalation_rate=0.3)),
    ("error_rate", Shift("action", "Look_Up_Order", _START, failure_rate=0.25)),
    ("escalation_rate", Shift("intent", "Track an Order", _START, escalation_rate=0.4)),
    ("escalation_rate", Shift("channel", "API", _START, escalation_rate=0.35)),
    ("escalation_rate", Shift("version", "v4", _START, "Service_Agent", 0.4, escalation_rate=0.25)),
    ("ttfr_p50_ms", Shift("model", "gpt-5", _START, traffic=0.3, slowdown=2)),
    ("error_rate", Shift("error pattern", "The session has expired", _START, failure_rate=0.05)),
    ("escalation_rate", Shift("customer_tier", "Silver", _START, escalation_rate=0.2)),
    ("ttfr_p95_ms", Shift("topic", "Product_Advice", _START, traffic=0.5)),
]
"""The metric that each shift moves. The last is a pure change of mix."""
DOUBLED = Shift("everything", "", _START, slowdown=2)


class Study:
    def __init__(self, pool_size: int, seed: int) -> None:
        self._recipe = Recipe(pool_size // 7, 7, END + timedelta(days=2), seed)
        self._con = duck.connect(config=duck.OFFLINE | {"threads": 1})
        self._con.execute("create table fct_incidents (agent_name varchar)")
        self._sizes = {"usual": self._plan("usual", ())}

    def comparisons(
        self, shift: Shift | None, metric: str | None, seeds: range
    ) -> Iterator[Comparison]:
        if shift:
            self._sizes["shifted"] = self._plan("shifted", (shift,))
        for seed in seeds:
            self._draw(seed, "shifted" if shift else "usual")
            yield compare(self._con, _WEEKS, METRICS[metric] if metric else None)

    def _plan(self, pool: str, shifts: tuple[Shift, ...]) -> int:
        # Another seed, so that the two weeks share no session.
        recipe = replace(self._recipe, shifts=shifts, seed=self._recipe.seed + len(shifts))
        arrivals = (a for day in traffic.days_of(recipe) for a in traffic.arrivals(recipe, day))
        whole = replace(recipe, end=recipe.end + timedelta(days=2))
        live = [plan for each in arrivals if not (plan := plan_session(whole, each)).is_test]
        tables: dict[str, list[dict[str, Any]]] = {name: [] for name in _FACTS}
        for pick, plan in enumerate(live):
            for name, row in _rows(plan, whole.end):
                tables[name].append(row | {"pick": pick})
        for name, rows in tables.items():
            self._con.register("planned", pa.Table.from_pylist(rows))
            self._con.execute(f"create or replace table {pool}_{name} as from planned")
        return len(live)

    def _draw(self, seed: int, after: str) -> None:
        rng, pools = np.random.default_rng(seed), ("usual", after)
        for side, pool in enumerate(pools):
            picks = rng.integers(self._sizes[pool], size=rng.poisson(_LIVE_IN_A_WEEK))
            ids = np.arange(len(picks)) * 2 + side
            self._con.register(f"drawn{side}", pa.table({"session_id": ids, "pick": picks}))
        for name, prefix in _FACTS.items():
            weeks = " union all by name ".join(
                f"select *, date '{week.period[0]}' as {prefix}_date, false as is_test, "
                "session_id * 100 + turn_number as turn_id "
                f"from drawn{side} join {pool}_{name} using (pick)"
                for side, (pool, week) in enumerate(zip(pools, _WEEKS.filters, strict=True))
                if week.period
            )
            self._con.execute(f"create or replace table fct_{name} as {weeks}")
        self._con.execute(
            "create or replace view fct_errors as "
            "select *, step_date as error_date from fct_steps where is_error"
        )


def _rows(plan: Session, now: datetime) -> Iterator[tuple[str, dict[str, Any]]]:
    """The columns of the marts that a comparison reads."""
    truth = truth_of(plan, None, now)
    told = truth.session
    shared = {name: getattr(told, name) for name in ("agent_name", "agent_version", "channel")}
    tokens = actions = 0
    for turn, its in zip(plan.turns, truth.turns, strict=True):
        own = shared | {"turn_number": its.turn_number, "topic": its.topic}
        verdicts = [step.verdict for step in turn.steps if step.work is Work.ADHERENCE]
        rated = {"adherence_rated_count": len(verdicts)}
        rated["high_adherence_count"] = verdicts.count("HIGH")
        yield "turns", own | rated | {"ttfr_ms": its.ttfr_ms, "error_count": its.error_count}
        if not its.is_user_turn:
            continue
        calls = plan_calls(plan, turn)
        tokens += sum(call.total_tokens for call in calls)
        # The marts have one name for the spellings of the usual model.
        for model in sorted({re.sub(r"(?i).*gpt-?4.*", "gpt-4.1", call.model) for call in calls}):
            yield "llm_calls", own | {"model": model}
        for step in turn.steps:
            action = step.action if step.work is Work.ACTION else None
            actions += bool(action)
            if action or step.failure:
                pattern = step.failure and re.sub(r"'.*'|\S*[\d@].*", "<*>", step.failure.message)
                ran = {
                    "step_id": step.id,
                    "step_type": "ACTION_STEP" if action else "LLM_STEP",
                    "step_name": action.name if action else "Reasoning",
                    "duration_ms": step.end - step.start,
                    "is_error": bool(step.failure),
                    "error_pattern": pattern,
                }
                yield "steps", own | ran
    score = plan_scores(plan, to_ms(now)).latest(Scorer.DEFLECTION)
    names = ("is_engaged", "is_escalated", "is_ended", "end_reason", "error_count", "turn_count")
    summary = {name: getattr(told, name) for name in names} | {
        "turn_number": 0,
        "intent": plan.intent and plan.intent.name,
        "var_customer_tier": plan.customer["tier"],
        "is_deflected": None if score is None else score in "45" and not told.is_escalated,
        "total_tokens": tokens or None,
        "credits": 20 * actions,
        "cost_usd": 0.1 * actions,
    }
    yield "sessions", shared | summary


def first_driver(found: Comparison) -> tuple[str, str | None, bool] | None:
    """Its dimension, its value, and whether it drives by its share of the traffic."""
    for part, _, is_mix in found.drivers:
        return part.dimension.name.removeprefix("var_"), part.name, is_mix
    return None


def planted_driver(shift: Shift) -> tuple[str, str | None, bool]:
    return shift.dimension, shift.value, bool(shift.traffic) or shift.dimension == "error pattern"


def main(seeds: range) -> None:
    study = Study(14_000, seeds.start)
    calm = list(study.comparisons(None, None, seeds))
    named = sum(bool(each.drivers or each.movers) for each in calm)
    verdicts = sum(each.verdict in ("better", "worse") for each in calm)
    print(f"Of {len(seeds)}. Nothing planted: a driver in {named}, a verdict in {verdicts}")
    doubled = list(study.comparisons(DOUBLED, "ttfr_p95_ms", seeds))
    worse = sum(each.changes[0].verdict == "worse" for each in doubled)
    named = sum(bool(each.drivers) for each in doubled)
    print(f"Every step twice as slow: p95 worse in {worse}, a driver in {named}", flush=True)
    for metric, shift in PLANTED:
        found = list(study.comparisons(shift, metric, seeds))
        firsts = Counter(map(first_driver, found))
        right, changes = firsts.pop(planted_driver(shift), 0), [each.changes[0] for each in found]
        sides = ([each.before for each in changes], [each.after for each in changes])
        before, after = (METRICS[metric].written(float(np.mean(side))) for side in sides)
        print(
            f"{shift.dimension} {shift.value}, {metric} {before} to {after}: first in {right}. "
            f"Instead: {dict(firsts)}",
            flush=True,
        )


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    main(range(first, first + count))
