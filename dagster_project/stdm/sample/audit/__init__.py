"""What an org records beside the tracing tables: model calls, usage, feedback and scores.

It all follows from the finished plan and draws on dice of its own, so a seed gives the same
tracing rows with it and without.
"""

from dataclasses import dataclass
from random import Random

from stdm.sample.audit import detections, feedback, gateway, retrievals, tags, usage
from stdm.sample.audit.calls import Call, plan_calls, plan_stray_calls
from stdm.sample.audit.retrievals import Retrieval, plan_retrievals
from stdm.sample.audit.scores import Scores, plan_scores
from stdm.sample.plan import Session
from stdm.sample.values import Row

_UNLOGGED_RATE, _NO_USAGE_RATE = 0.08, 0.15


@dataclass(frozen=True, slots=True)
class Audit:
    calls: dict[str, list[Call]]
    """The model calls that each turn made, by its id, whether or not the gateway logged them."""
    stray_calls: list[Call]
    """Calls that someone made meanwhile, outside any session."""
    is_logged: bool
    has_usage: bool
    scores: Scores
    retrievals: list[Retrieval]

    @property
    def logged_calls(self) -> list[Call]:
        return [call for calls in self.calls.values() for call in calls] if self.is_logged else []


def plan_audit(session: Session, now: int) -> Audit:
    rng = Random(f"audit/{session.id}")
    is_logged = rng.random() >= _UNLOGGED_RATE
    return Audit(
        calls={turn.id: plan_calls(session, turn) for turn in session.turns if turn.topic},
        is_logged=is_logged,
        has_usage=rng.random() >= _NO_USAGE_RATE,
        stray_calls=plan_stray_calls(rng, session.start),
        scores=plan_scores(session, now),
        retrievals=list(plan_retrievals(session, now)) if is_logged else [],
    )


def render(session: Session, audit: Audit, now: int, prompt_bytes: int) -> dict[str, list[Row]]:
    """The rows of each table that has any."""
    found = [*gateway.stray_rows(audit.stray_calls), *tags.score_rows(session, audit.scores)]
    found += retrievals.rows(audit.retrievals)
    for turn in session.turns:
        calls = audit.calls.get(turn.id, [])
        if calls and audit.is_logged:
            found += gateway.rows(session, turn, calls, prompt_bytes)
            found += detections.rows(session, turn)
            found += feedback.rows(session, turn, now)
        if calls and audit.has_usage:
            found += usage.rows(session, turn, calls)
    tables: dict[str, list[Row]] = {}
    for name, row in found:
        tables.setdefault(name, []).append(row)
    return tables
