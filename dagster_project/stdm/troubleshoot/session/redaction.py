"""A session that is safe to share.

No pattern finds every name or address in free text, so all of it is masked. What survives is
listed here, and a field that is added later is masked until someone lists it.
"""

from typing import TypeVar

from msgspec import Struct, structs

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
    model.Step: {"step_id", "step_type", "step_name", "adherence", "groundedness"},
    model.Change: {"name"},
    model.Call: {"request_id", "model", "prompt_template"},
    model.Finding: {"finding", "detail", "advice"},
}
_NOTE = "Redacted: messages, prompts, payloads, errors, values and people's ids are masked."

_Part = TypeVar("_Part", bound=Struct)


def redacted(session: model.Session) -> model.Session:
    return structs.replace(_masked(session), notes=[*session.notes, _NOTE])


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
