"""Renders a planned session as rows of the five tracing tables."""

from random import Random

from stdm.sample.blanks import blank_row
from stdm.sample.payloads import compact
from stdm.sample.plan import Close, Message, Quirk, Session, Turn
from stdm.sample.step_rows import StepRenderer, topic_api_name
from stdm.sample.values import NOT_SET, Row, to_time, uuid4


def render(session: Session, prompt_bytes: int) -> dict[str, list[Row]]:
    present = _participants(session, None)
    participants = list(present.values())
    interactions: list[Row] = []
    messages: list[Row] = []
    steps: list[Row] = []

    renderer = StepRenderer(session, prompt_bytes)
    previous = NOT_SET
    for turn in session.turns:
        key = NOT_SET if turn.is_keyless else turn.id
        if turn.topic and Quirk.REPEATED_PARTICIPANTS in session.quirks:
            present = _participants(session, turn)
            participants += present.values()
        interactions.append(_turn(session, turn, key, previous))
        messages += [_message(session, message, key, present) for message in turn.messages]
        steps += renderer.rows(turn, key)
        previous = key
    if session.close:
        interaction, step = _close(session, session.close, previous)
        interactions.append(interaction)
        steps.append(step)

    return {
        "sessions": [_session(session)],
        "participants": participants,
        "interactions": interactions,
        "messages": messages,
        "steps": steps,
    }


def _session(session: Session) -> Row:
    # Orgs no longer fill the session's own end time and end type.
    row = blank_row("sessions") | {
        "session_id": session.id,
        "started_at": to_time(session.start),
        "channel": session.channel,
    }
    if session.channel.startswith("SCRT2"):
        row["messaging_session_id"] = session.channel_record_id
        return row
    if session.is_voice:
        row["voice_call_id"] = session.channel_record_id
    customer = session.customer
    row["variables"] = compact(
        {"customer_tier": customer["tier"], "email": customer["email"], "phone": customer["phone"]}
    )
    return row


def _participants(session: Session, turn: Turn | None) -> dict[str, Row]:
    """A row for each role, covering one turn or else the whole session."""
    shared = blank_row("participants") | {
        "session_id": session.id,
        "agent_name": session.agent.name,
        "agent_version": NOT_SET if Quirk.NO_VERSION in session.quirks else session.version,
        "agent_type": session.agent.type,
        "started_at": to_time(turn.start if turn else session.start),
        "ended_at": to_time(turn.end) if turn else None,
    }
    user_object = "User" if session.agent.serves_employees else "MessagingEndUser"
    actors = {"USER": (session.user_id, user_object)}
    if Quirk.NO_AGENT_ROW not in session.quirks:
        actors["AGENT"] = (session.planner_id, "GenAiPlannerDefinition")
    rng = Random(f"participants/{(turn or session).id}")
    return {
        role: dict(shared, participant_id=uuid4(rng), role=role, actor_id=actor, actor_object=kind)
        for role, (actor, kind) in actors.items()
    }


def _turn(session: Session, turn: Turn, key: str, previous: str) -> Row:
    return blank_row("interactions") | {
        "interaction_id": key,
        "session_id": session.id,
        "interaction_type": "TURN",
        "topic": topic_api_name(session, turn.topic) if turn.topic else NOT_SET,
        "started_at": to_time(turn.start),
        "ended_at": to_time(turn.end),
        "previous_interaction_id": previous,
        "trace_id": turn.id[:8] + turn.id[-8:],
    }


def _message(session: Session, message: Message, key: str, present: dict[str, Row]) -> Row:
    sender = present.get("USER" if message.is_from_user else "AGENT")
    row = blank_row("messages") | {
        "message_id": message.id,
        "interaction_id": key,
        "session_id": session.id,
        "participant_id": sender["participant_id"] if sender else NOT_SET,
        "message_type": "Input" if message.is_from_user else "Output",
        "content_type": "text/plain",
        "content": message.text,
        # The far side of the message from the wait, so that sent times alone overstate TTFR.
        "sent_at": to_time(message.start if message.is_from_user else message.end),
        "modality": "Voice" if session.is_voice else "text",
    }
    if message.start < message.end:
        row["started_at"], row["ended_at"] = to_time(message.start), to_time(message.end)
    elif Quirk.EPOCH_MESSAGE_TIMES in session.quirks:
        row["started_at"] = row["ended_at"] = to_time(0)
    if Quirk.UNTYPED_MESSAGES in session.quirks:
        row["message_type"] = None
    return row


def _close(session: Session, close: Close, previous: str) -> tuple[Row, Row]:
    at = to_time(close.at)
    shared = {"interaction_id": close.id, "started_at": at, "ended_at": at}
    interaction = {
        "session_id": session.id,
        "interaction_type": "SESSION_END",
        "previous_interaction_id": previous,
    }
    step = {"step_id": close.step_id, "step_type": "SESSION_END", "step_name": close.reason}
    return blank_row("interactions") | shared | interaction, blank_row("steps") | shared | step
