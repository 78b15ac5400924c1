"""What is shown of a session. Fields are named as the marts' columns, and times are UTC."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec import Struct


class Participant(Struct, frozen=True):
    role: str | None
    actor_id: str | None
    actor_object: str | None
    agent_name: str | None
    agent_version: str | None


class Variable(Struct):
    name: str
    value: str | None
    """As JSON, so that an empty string shows. None when it is not set."""


class Change(Struct):
    name: str
    before: str | None
    after: str | None


class Message(Struct):
    sender: str
    sent_at: datetime | None
    content: str | None


class Step(Struct):
    step_id: str
    step_type: str | None
    step_name: str | None
    started_at: datetime | None
    duration_ms: int | None
    is_error: bool
    error_message: str | None
    adherence: str | None
    groundedness: str | None
    input: str | None = None
    output: str | None = None
    changes: list[Change] = []


class Call(Struct):
    """A request to a model, from the audit data."""

    request_id: str
    called_at: datetime | None
    model: str | None
    prompt_template: str | None
    prompt_tokens: int | None
    completion_tokens: int | None
    total_tokens: int | None
    prompt: str | None = None
    response: str | None = None


class Finding(Struct):
    finding: str
    detail: str | None
    advice: str


class Score(Struct):
    scorer: str
    score: float | None = None
    label: str | None = None
    is_passed: bool | None = None
    text: str | None = None
    """A value in free words."""
    reason: str | None = None


class Turn(Struct):
    """A turn or, with no `turn_id`, the rows that belong to none, such as the session's end."""

    turn_id: str | None = None
    turn_number: int | None = None
    topic: str | None = None
    started_at: datetime | None = None
    duration_ms: int | None = None
    asked_at: datetime | None = None
    ttfr_ms: int | None = None
    error_count: int | None = None
    total_tokens: int | None = None
    feedback: str | None = None
    comments: list[str] = []
    """What the user wrote with their feedback."""
    scores: list[Score] = []
    """Its own, and those of the moment that it begins."""
    messages: list[Message] = []
    steps: list[Step] = []
    calls: list[Call] = []
    findings: list[Finding] = []


class Session(Struct):
    session_id: str
    source: str
    agent_name: str | None
    agent_version: str | None
    channel: str | None
    is_test: bool
    messaging_session_id: str | None
    started_at: datetime | None
    duration_ms: int | None
    turn_count: int
    error_count: int | None
    total_tokens: int | None
    end_reason: str | None
    outcome: str | None
    has_prompts: bool = False
    notes: list[str] = []
    """What a reader must know about the text that is not there."""
    participants: list[Participant] = []
    variables: list[Variable] = []
    """As the session started."""
    findings: list[Finding] = []
    """Those of no one turn."""
    scores: list[Score] = []
    """Those of the whole session."""
    turns: list[Turn] = []


_MS = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Axis:
    """A turn's span of time, on which its steps' bars are drawn."""

    start: datetime | None
    length_ms: int

    @classmethod
    def of(cls, turn: Turn) -> "Axis":
        parts: list[Turn | Step] = [turn, *turn.steps]
        spans = [
            (part.started_at, part.started_at + (part.duration_ms or 0) * _MS)
            for part in parts
            if part.started_at
        ]
        if not spans:
            return cls(None, 0)
        start = min(first for first, _ in spans)
        return cls(start, (max(last for _, last in spans) - start) // _MS)

    def first_reply(self, turn: Turn) -> float | None:
        """Where the TTFR ends, which for a streamed reply is before it is sent whole."""
        if turn.asked_at is None or turn.ttfr_ms is None:
            return None
        place = self.place(turn.asked_at + turn.ttfr_ms * _MS, 0)
        return place[0] if place and 0 <= place[0] <= 1 else None

    def place(self, time: datetime | None, duration_ms: int | None) -> tuple[float, float] | None:
        """Where something starts and how long it is, as shares of the axis."""
        if not (time and self.start and self.length_ms > 0):
            return None
        return (time - self.start) / _MS / self.length_ms, max(duration_ms or 0, 0) / self.length_ms
