"""What the warehouse must say about a conversation. Fields are named as the marts' columns.

It is read from the plan and never from the rows, so it shares no mistake with the models.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from stdm.sample.audit import Audit
from stdm.sample.audit.scores import Scorer, Scores
from stdm.sample.plan import Fault, Quirk, Session, Turn
from stdm.sample.values import DAY_MS, to_ms, to_time


@dataclass(frozen=True, slots=True)
class SessionTruth:
    """A row of `fct_sessions`."""

    session_id: str
    agent_name: str
    agent_version: str | None
    channel: str
    is_test: bool
    started_at: datetime
    duration_ms: int | None
    turn_count: int
    user_turn_count: int
    error_count: int
    is_engaged: bool
    is_ended: bool
    end_reason: str | None
    is_escalated: bool
    outcome: str | None
    llm_call_count: int | None
    total_tokens: int | None


@dataclass(frozen=True, slots=True)
class TurnTruth:
    """A row of `fct_turns`."""

    turn_id: str | None
    """None where the org gave no key, and the warehouse makes up its own."""
    session_id: str
    turn_number: int
    topic: str | None
    started_at: datetime
    duration_ms: int
    ttfr_ms: int | None
    is_user_turn: bool
    step_count: int
    error_count: int


@dataclass(frozen=True, slots=True)
class Truth:
    session: SessionTruth
    turns: tuple[TurnTruth, ...]
    faults: frozenset[Fault]
    """The findings that it must get: what was planted, and what went wrong by chance."""


def truth_of(session: Session, audit: Audit | None, now: datetime) -> Truth:
    planned, close = session.turns, session.close
    turns = tuple(_turn(session, turn, number) for number, turn in enumerate(planned, start=1))
    last_active = planned[-1].end if planned else session.start
    is_ended = close is not None or to_ms(now) - last_active >= DAY_MS
    # A keyless turn counts here, since its messages name their session.
    is_engaged = any(turn.topic for turn in planned)
    is_escalated = close is not None and close.reason == "CLOSED_TRANSFERRED"
    calls = audit.logged_calls if audit else []
    summary = SessionTruth(
        session_id=session.id,
        agent_name=session.agent.name,
        agent_version=None if Quirk.NO_VERSION in session.quirks else session.version,
        channel=session.channel,
        is_test=session.is_test,
        started_at=to_time(session.start),
        duration_ms=last_active - planned[0].start if is_ended and planned else None,
        turn_count=len(turns),
        user_turn_count=sum(turn.is_user_turn for turn in turns),
        error_count=sum(turn.error_count for turn in turns),
        is_engaged=is_engaged,
        is_ended=is_ended,
        end_reason=close.reason if close else None,
        is_escalated=is_escalated,
        outcome=_outcome(is_escalated, is_engaged, audit.scores if audit else Scores()),
        llm_call_count=len(calls) if calls else None,
        total_tokens=sum(call.total_tokens for call in calls) if calls else None,
    )
    return Truth(summary, turns, frozenset(_faults(session, is_ended)))


def _faults(session: Session, is_ended: bool) -> Iterator[Fault]:
    for turn in session.turns:
        if turn.is_keyless or turn.topic is None:
            continue
        if turn.fault and turn.fault is not Fault.UNANSWERED_TURN:
            yield turn.fault
        # The last turn of an open session may yet be answered, for all that its rows show.
        if turn.wait_ms is None and (is_ended or turn is not session.turns[-1]):
            yield Fault.UNANSWERED_TURN
        verdicts = {step.verdict for step in turn.steps}
        if "LOW" in verdicts:
            yield Fault.LOW_ADHERENCE
        if "UNGROUNDED" in verdicts:
            yield Fault.UNGROUNDED_REPLY


def _outcome(is_escalated: bool, is_engaged: bool, scores: Scores) -> str | None:
    if is_escalated:
        return "escalated"
    if not is_engaged:
        return "unengaged"
    if scores.latest(Scorer.DEFLECTION) in ("4", "5"):
        return "deflected"
    if abandonment := scores.latest(Scorer.ABANDONMENT):
        return "abandoned" if abandonment == "TRUE" else "ambiguous"
    return None


def _turn(session: Session, turn: Turn, number: int) -> TurnTruth:
    # Nothing can be traced to a turn without a key: neither its steps nor its messages.
    has_key = not turn.is_keyless
    steps = turn.steps if has_key else []
    return TurnTruth(
        turn_id=turn.id if has_key else None,
        session_id=session.id,
        turn_number=number,
        topic=turn.topic.name if turn.topic else None,
        started_at=to_time(turn.start),
        duration_ms=turn.end - turn.start,
        ttfr_ms=turn.wait_ms if has_key else None,
        is_user_turn=has_key and turn.topic is not None,
        step_count=len(steps),
        error_count=sum(step.failure is not None for step in steps),
    )
