"""A session that is safe to share.

No pattern finds every name or address in free text, so all of it is masked. What survives is
listed here, and a field that is added later is masked until someone lists it. An error keeps
the safe form that the marts have.
"""

from typing import TypeVar

from msgspec import Struct, structs

from stdm.lake import extraction
from stdm.troubleshoot.session import model

MASK = "[redacted]"

_KEPT: dict[type[Struct], set[str]] = {
    model.Session: {
        *("session_id", "source", "agent_name", "agent_version", "channel"),
        *("end_reason", "outcome", "notes"),
    },
    model.Participant: {"role", "actor_object", "agent_name", "agent_version"},
    model.Variable: {"name"},
    model.Turn: {"turn_id", "topic", "feedback"},
    model.Message: {"sender"},
    model.Step: {"step_id", "step_type", "step_name", "error_message", "adherence", "groundedness"},
    model.Change: {"name"},
    model.Call: {"request_id", "model", "prompt_template"},
    model.Score: {"scorer", "label"},
    model.Finding: {"finding", "detail", "advice"},
}
_NOTE = (
    "Redacted: messages, prompts, payloads, values, comments, reasons and people's ids are masked. "
    "Errors keep only words that are known to be safe."
)

_Part = TypeVar("_Part", bound=Struct)


def redacted(session: model.Session) -> model.Session:
    masked = structs.replace(_masked(session), notes=[*session.notes, _NOTE])
    steps = [step for turn in masked.turns for step in turn.steps]
    safe = extraction.safe_forms(step.error_message for step in steps if step.error_message)
    for step in steps:
        step.error_message = step.error_message and safe[step.error_message]
    return masked


def _masked(part: _Part) -> _Part:
    private = set(part.__struct_fields__) - _KEPT.get(type(part), set())
    return structs.replace(part, **{name: _value(getattr(part, name)) for name in private})


def _value(value: object) -> object:
    match value:
        case str():
            return MASK
        case Struct():
            return _masked(value)
        case list():
            return list(map(_value, value))
    return value
