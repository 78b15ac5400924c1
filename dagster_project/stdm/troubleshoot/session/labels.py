"""The words and measures that the timeline, the page and the brief have in common."""

from datetime import UTC, datetime, tzinfo

import msgspec

from stdm.common.wording import count, inert
from stdm.troubleshoot.session.model import (
    Call,
    Change,
    Finding,
    Message,
    Participant,
    Score,
    Session,
    Step,
    Turn,
)

NO_TEXT = "(no text)"
LONG_WAIT_MS = 10_000
"""A turn whose user waited this long is pointed out."""

_KINDS = {
    "LLM_STEP": "llm",
    "ACTION_STEP": "action",
    "TOPIC_STEP": "topic",
    "CLASSIFIER_STEP": "classify",
    "TRUST_GUARDRAILS_STEP": "check",
    "VARIABLE_UPDATE_STEP": "variables",
    "SESSION_END": "end",
}
_FEEDBACK = {"good": "thumbs-up", "bad": "thumbs-down"}
_UNREMARKABLE = {None, "high", "grounded", "small_talk"}


def duration(ms: int | None) -> str:
    if ms is None:
        return ""
    if ms < 1000:
        return f"{ms} ms"
    return f"{ms / 1000:.1f} s" if ms < 60_000 else f"{ms // 60_000} min {ms // 1000 % 60} s"


def one_line(text: str, most: int | None = None) -> str:
    """Text that cannot start a line of its own, cut to a length."""
    line = " ".join(inert(text).split())
    return line if most is None or len(line) <= most else line[: most - 1] + "…"


def spaced(payload: str, indent: int = 0) -> str:
    """JSON with room between its parts, on one line unless indented. Other text as it is."""
    try:
        return msgspec.json.format(payload, indent=indent)
    except (msgspec.DecodeError, RecursionError):
        return payload


def kind(step: Step) -> str:
    return _KINDS.get(step.step_type or "") or (step.step_type or "").lower().removesuffix("_step")


def verdicts(step: Step) -> list[str]:
    """Only those that call for a look."""
    said = {step.adherence: f"{step.adherence} adherence", step.groundedness: step.groundedness}
    return [str(words).replace("_", " ") for key, words in said.items() if key not in _UNREMARKABLE]


def setting(session: Session, zone: tzinfo = UTC) -> list[str]:
    return _present(
        " ".join(_present(session.agent_name, session.agent_version)),
        session.channel,
        session.is_test and "test traffic",
        session.started_at and f"{_local(session.started_at, zone):%Y-%m-%d %H:%M %Z}",
    )


def totals(session: Session) -> list[str]:
    return _present(
        count(session.turn_count, "turn"),
        duration(session.duration_ms),
        "errors unknown" if session.error_count is None else count(session.error_count, "error"),
        session.total_tokens and count(session.total_tokens, "token"),
        session.outcome and f"outcome: {session.outcome}",
        session.end_reason and f"ended by {session.end_reason}",
    )


def title(turn: Turn) -> str:
    return f"Turn {turn.turn_number}" if turn.turn_id else "Outside any turn"


def concerns(turn: Turn) -> list[str]:
    """Why a turn deserves a look, if it does."""
    return _present(
        turn.error_count and count(turn.error_count, "error"),
        (turn.ttfr_ms or 0) >= LONG_WAIT_MS and f"waited {duration(turn.ttfr_ms)}",
        *dict.fromkeys(found.finding for found in turn.findings),
    )


def measures(turn: Turn, zone: tzinfo = UTC) -> list[str]:
    return _present(
        turn.started_at and f"{_local(turn.started_at, zone):%H:%M:%S}",
        turn.ttfr_ms is not None and f"reply after {duration(turn.ttfr_ms)}",
        turn.duration_ms is not None and f"{duration(turn.duration_ms)} in all",
        turn.total_tokens and count(turn.total_tokens, "token"),
        _FEEDBACK.get((turn.feedback or "").lower()),
    )


def exchange(turn: Turn) -> tuple[list[Message], list[Message]]:
    """The messages to show before the steps, which are the user's first ones, and the rest."""
    senders = [message.sender for message in turn.messages]
    asked = next((at for at, sender in enumerate(senders) if sender != "user"), len(senders))
    return turn.messages[:asked], turn.messages[asked:]


def who(participant: Participant) -> str:
    agent = " ".join(_present(participant.agent_name, participant.agent_version))
    return agent or " ".join(_present(participant.actor_object, participant.actor_id)) or "unknown"


def difference(change: Change, most: int | None = None) -> str:
    before, after = (one_line(value or "unset", most) for value in (change.before, change.after))
    return f"{one_line(change.name)}: {before} → {after}"


def evidence(found: Finding) -> str:
    return ": ".join(_present(found.finding, found.detail))


def rating(score: Score) -> str:
    value = (score.label or score.text or NO_TEXT) if score.score is None else f"{score.score:g}"
    mark = {True: " (passed)", False: " (failed)", None: ""}[score.is_passed]
    return one_line(f"{score.scorer}: {value}{mark}")


def usage(call: Call) -> list[str]:
    return _present(
        call.prompt_template,
        call.model,
        call.prompt_tokens is not None and f"{count(call.prompt_tokens, 'token')} in",
        call.completion_tokens is not None and f"{call.completion_tokens:,} out",
    )


def _local(time: datetime, zone: tzinfo) -> datetime:
    return time.replace(tzinfo=UTC).astimezone(zone)


def _present(*parts: object) -> list[str]:
    return [one_line(str(part)) for part in parts if part]
