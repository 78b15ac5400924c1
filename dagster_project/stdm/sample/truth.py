"""What the warehouse must say about a conversation. Fields are named as the marts' columns.

It is read from the plan and never from the rows, so it shares no mistake with the models.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from stdm.sample.audit import Audit
from stdm.sample.audit.retrievals import Retrieval
from stdm.sample.audit.scores import Score, Scorer, Scores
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
    intent: str | None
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
class MomentTruth:
    """A row of `fct_moments`."""

    moment_id: str
    session_id: str
    moment_number: int
    intent: str | None
    started_at: datetime
    quality_score: float | None
    is_escalated: bool
    is_abandoned: bool | None


@dataclass(frozen=True, slots=True)
class ScoreTruth:
    """A row of `fct_scores`."""

    score_id: str
    session_id: str
    moment_id: str | None
    scorer: str
    is_custom: bool
    score: float | None
    label: str | None
    is_passed: bool | None


@dataclass(frozen=True, slots=True)
class RetrievalTruth:
    """A row of `fct_retrievals`."""

    retrieval_id: str
    session_id: str
    turn_id: str
    retriever: str
    faithfulness: float
    answer_relevance: float
    context_precision: float
    is_unanswered: bool


@dataclass(frozen=True, slots=True)
class Truth:
    session: SessionTruth
    turns: tuple[TurnTruth, ...]
    moments: tuple[MomentTruth, ...]
    scores: tuple[ScoreTruth, ...]
    retrievals: tuple[RetrievalTruth, ...]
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
    scores = audit.scores if audit else Scores()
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
        outcome=_outcome(is_escalated, is_engaged, scores),
        intent=session.intent.name if session.intent and scores.moments else None,
        llm_call_count=len(calls) if calls else None,
        total_tokens=sum(call.total_tokens for call in calls) if calls else None,
    )
    retrievals = tuple(_retrieval(session, each) for each in (audit.retrievals if audit else ()))
    gaps = {Fault.KNOWLEDGE_GAP for each in retrievals if each.is_unanswered}
    return Truth(
        summary,
        turns,
        moments=tuple(_moments(summary, scores)),
        scores=tuple(_score(session, score) for score in scores.standing.values()),
        retrievals=retrievals,
        faults=frozenset(_faults(session, is_ended)) | gaps,
    )


def _retrieval(session: Session, found: Retrieval) -> RetrievalTruth:
    return RetrievalTruth(
        retrieval_id=found.id,
        session_id=session.id,
        turn_id=found.turn.id,
        retriever=found.retriever,
        faithfulness=found.faithfulness,
        answer_relevance=found.answer_relevance,
        context_precision=found.context_precision,
        is_unanswered=found.turn.is_missed,
    )


def _moments(session: SessionTruth, scores: Scores) -> Iterator[MomentTruth]:
    is_scored = bool(scores.latest(Scorer.DEFLECTION) or scores.latest(Scorer.ABANDONMENT))
    for number, moment in enumerate(scores.moments, start=1):
        first, is_last = moment.turns[0], moment is scores.moments[-1]
        quality = scores.latest(Scorer.QUALITY, moment.id)
        yield MomentTruth(
            moment_id=moment.id,
            session_id=session.session_id,
            moment_number=number,
            intent=first.intent.name if first.intent else None,
            started_at=to_time(first.start),
            quality_score=float(quality) if quality else None,
            is_escalated=is_last and session.is_escalated,
            is_abandoned=(is_last and session.outcome == "abandoned") if is_scored else None,
        )


def _score(session: Session, score: Score) -> ScoreTruth:
    names = {Scorer.CATEGORY: "intent", Scorer.EFFORT: score.scorer.value}
    label = score.value.lower() if score.scorer is Scorer.ABANDONMENT else score.value
    return ScoreTruth(
        score_id=score.id,
        session_id=session.id,
        moment_id=score.moment.id if score.moment else None,
        scorer=names.get(score.scorer, score.scorer.name.lower()),
        is_custom=score.scorer is Scorer.EFFORT,
        score=float(label) if label.isdigit() else None,
        label=None if label.isdigit() else label,
        is_passed=score.is_passed,
    )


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
