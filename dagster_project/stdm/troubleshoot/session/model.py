"""What is shown of a session. Fields are named as the marts' columns, and times are UTC."""

from datetime import datetime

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


class Turn(Struct):
    """A turn or, with no `turn_id`, the rows that belong to none, such as the session's end."""

    turn_id: str | None = None
    turn_number: int | None = None
    topic: str | None = None
    started_at: datetime | None = None
    duration_ms: int | None = None
    ttfr_ms: int | None = None
    error_count: int | None = None
    total_tokens: int | None = None
    feedback: str | None = None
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
    turns: list[Turn] = []
