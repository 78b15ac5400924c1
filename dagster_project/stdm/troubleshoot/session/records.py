"""Sessions for other programs: nested as JSON, or flat with one row for each event."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from stdm.common.wording import inert
from stdm.troubleshoot.session import labels
from stdm.troubleshoot.session.model import Finding, Message, Score, Session, Turn

Event = dict[str, Any]

EVENT_COLUMNS = (
    *("session_id", "turn_number", "topic", "event", "kind", "name", "at", "duration_ms"),
    *("total_tokens", "text", "error_message", "input", "output", "before", "after"),
)


def as_json(sessions: list[Session]) -> str:
    # All ASCII, so that a terminal finds no control character in it.
    return json.dumps(msgspec.to_builtins(sessions), indent=2)


def events(sessions: list[Session]) -> Iterator[Event]:
    for session in sessions:
        for event in _of_session(session):
            cells = event | {"session_id": session.session_id}
            yield {name: inert(c) if isinstance(c, str) else c for name, c in cells.items()}


def _of_session(session: Session) -> Iterator[Event]:
    for participant in session.participants:
        yield {"event": "participant", "kind": participant.role, "name": labels.who(participant)}
    for variable in session.variables:
        yield {"event": "variable", "name": variable.name, "after": variable.value}
    yield from map(_finding, session.findings)
    yield from map(_score, session.scores)
    for turn in session.turns:
        for event in _of_turn(turn):
            yield event | {"turn_number": turn.turn_number, "topic": turn.topic}


def _of_turn(turn: Turn) -> Iterator[Event]:
    asked, answered = labels.exchange(turn)
    yield from map(_message, asked)
    for step in turn.steps:
        named = {"event": "step", "kind": step.step_type, "name": step.step_name}
        yield msgspec.structs.asdict(step) | named | {"at": step.started_at}
        for change in step.changes:
            yield msgspec.structs.asdict(change) | {"event": "change", "at": step.started_at}
    yield from map(_message, answered)
    yield from ({"event": "comment", "kind": turn.feedback, "text": c} for c in turn.comments)
    yield from map(_finding, turn.findings)
    yield from map(_score, turn.scores)
    for call in turn.calls:
        yield {
            "event": "llm_call",
            "kind": call.model,
            "name": call.prompt_template,
            "at": call.called_at,
            "total_tokens": call.total_tokens,
            "input": call.prompt,
            "output": call.response,
        }


def _finding(found: Finding) -> Event:
    return {"event": "finding", "name": found.finding, "text": found.detail}


def _score(score: Score) -> Event:
    value = (score.label or score.text) if score.score is None else score.score
    mark = {True: "passed", False: "failed", None: None}[score.is_passed]
    named = {"event": "score", "kind": mark, "name": score.scorer}
    return named | {"output": value, "text": score.reason}


def _message(said: Message) -> Event:
    return {"event": "message", "kind": said.sender, "at": said.sent_at, "text": said.content}
