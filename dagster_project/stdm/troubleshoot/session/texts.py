"""The part of a session that only the lake has: who, what was said, payloads and values."""

import html

import msgspec

from stdm.troubleshoot.lookup import Lookup, Record
from stdm.troubleshoot.session import variables
from stdm.troubleshoot.session.model import Message, Participant, Session, Step, Variable

_SENDERS = {"input": "user", "output": "agent"}
_PROMPTED = {"LLM_STEP", "CLASSIFIER_STEP", "TRUST_GUARDRAILS_STEP"}


def add(lookup: Lookup, session: Session) -> None:
    """Fill the session in. Its last turn takes the messages that belong to no other."""
    roles = _add_participants(lookup, session)
    _add_messages(lookup, session, roles)
    rows = lookup.rows("sessions", ["variables"], session_id=[session.session_id])
    state = variables.parse(rows[0]["variables"] if rows else None) or {}
    session.variables = [Variable(name, value) for name, value in state.items()]
    _add_payloads(lookup, session, state)
    if session.has_prompts:
        _add_prompts(lookup, session)


def _add_participants(lookup: Lookup, session: Session) -> dict[str, str | None]:
    """Returns each participant row's role."""
    columns = ["participant_id", *Participant.__struct_fields__]
    rows = lookup.rows("participants", columns, session_id=[session.session_id])
    for row in rows:
        row["role"] = row["role"] and row["role"].lower()
        if row["role"] == "user":
            # A user's row names the agent that they spoke to.
            row["agent_name"] = row["agent_version"] = None
    distinct = {msgspec.convert(row, Participant) for row in rows}
    session.participants = sorted(distinct, key=lambda each: (each.role != "user", repr(each)))
    return {row["participant_id"]: row["role"] for row in rows}


def _add_messages(lookup: Lookup, session: Session, roles: dict[str, str | None]) -> None:
    turns = {turn.turn_id: turn for turn in session.turns}
    rows = lookup.rows(
        "messages",
        ["message_id", "interaction_id", "participant_id", "message_type", "sent_at", "content"],
        session_id=[session.session_id],
        interaction_id=turns,
    )
    for row in rows:
        by_type = _SENDERS.get((row["message_type"] or "").lower())
        row["sender"] = by_type or roles.get(row["participant_id"]) or "unknown"
    for row in sorted(rows, key=_spoken_order):
        turn = turns.get(row["interaction_id"], session.turns[-1])
        turn.messages.append(msgspec.convert(row, Message))


def _spoken_order(row: Record) -> tuple[object, ...]:
    """Without a time, a user's message goes first and any other last."""
    is_reply = row["sender"] != "user"
    place = 1 if row["sent_at"] else 2 * is_reply
    return place, row["sent_at"] or 0, is_reply, row["message_id"]


def _add_payloads(lookup: Lookup, session: Session, state: variables.State) -> None:
    steps = [step for turn in session.turns for step in turn.steps]
    found = lookup.rows(
        "steps",
        ["step_id", "input", "output", "variables_before", "variables_after"],
        around=[step.started_at for step in steps],
        step_id=[step.step_id for step in steps],
    )
    rows = {row["step_id"]: row for row in found}
    for step in steps:
        if row := rows.get(step.step_id):
            step.changes = variables.changes(state, row["variables_before"], row["variables_after"])
            if session.has_prompts or _is_telling(step):
                step.input, step.output = _plain(row["input"]), _plain(row["output"])


def _is_telling(step: Step) -> bool:
    """Whether a step's payloads are shown unasked. A model's are prompts, also when it fails."""
    return step.step_type == "ACTION_STEP" or (step.is_error and step.step_type not in _PROMPTED)


def _add_prompts(lookup: Lookup, session: Session) -> None:
    calls = {call.request_id: call for turn in session.turns for call in turn.calls}
    times = [call.called_at for call in calls.values()]
    for row in lookup.rows("requests", ["request_id", "prompt"], around=times, request_id=calls):
        calls[row["request_id"]].prompt = _plain(row["prompt"])
    responses = lookup.rows("responses", ["response_id", "request_id"], request_id=calls)
    answered = {row["response_id"]: calls[row["request_id"]] for row in responses}
    columns = ["generation_id", "response_id", "response"]
    generations = lookup.rows("generations", columns, around=times, response_id=answered)
    for row in sorted(generations, key=lambda row: row["generation_id"]):
        call = answered[row["response_id"]]
        call.response = "\n".join(filter(None, (call.response, _plain(row["response"])))) or None


def _plain(payload: str | None) -> str | None:
    """JSON whose every quote is an entity was escaped on its way here."""
    is_escaped = payload and "&quot;" in payload and '"' not in payload
    return html.unescape(payload) if payload and is_escaped else payload
