"""The words for an incident, in lists and in messages. They hold names and numbers, no text."""

import re
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from stdm.alerts.episode import NO_SESSIONS, Episode, Figures, Unit
from stdm.alerts.incident import Cause, Incident, Trouble
from stdm.alerts.ledger import Message, Tone
from stdm.common.wording import count, inert, minute

_LONGEST_NAME = 90
# Each becomes a look-alike that means nothing to Slack, Teams, Markdown or HTML.
_MARKUP = str.maketrans("@<>[]*`~|&#\\", "\uff20\u2039\u203a()\u2217'\u223c\u00a6\uff06\uff03/")
_LINK = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)
_EMPHASIS = re.compile(r"\b_+|_+\b")
_SHORT_LABELS = {"traffic": "traffic", "new_error": "new error", NO_SESSIONS: "no sessions"}
_TROUBLES = {
    Trouble.STALE_DATA: ("stale data", "New rows have arrived."),
    Trouble.MISSING_DATA: ("missing data", "Sessions of that time have arrived."),
    Trouble.BLOCKED_RUN: ("blocked run", "A run has published with nothing refused."),
    Trouble.FAILED_RUN: ("failed run", "A run has published again."),
    Trouble.CREDIT_BUDGET: (
        "credit budget",
        "Neither the month's credits nor a projection is past a budget.",
    ),
}

SAMPLE = Message(
    "test",
    "info",
    "Test of stdm's alerts",
    "Nothing is wrong. An alert reads like this:\n"
    "Example_Agent, from 2026-01-05 09:00 UTC to 2026-01-05 12:00 UTC:\n"
    "error rate 12.0%, usually 2.0%\n"
    "Likely cause:\n"
    "action Look_Up_Order (94% of the change in error rate)",
    is_last=True,
)


def plain(name: str) -> str:
    """A name from the org's data, unable to mention anyone, link or format."""
    text = inert(" ".join(name.split())).replace("<*>", "…").translate(_MARKUP)
    text = _LINK.sub(" ", _EMPHASIS.sub("", text))
    return text if len(text) <= _LONGEST_NAME else f"{text[:_LONGEST_NAME]}…"


def subject(incident: Incident) -> str:
    if incident.trouble:
        return _TROUBLES[incident.trouble][0]
    return f"{plain(incident.agent or '')} ({labels(incident)})"


def labels(incident: Incident) -> str:
    """What moved."""
    found = (_SHORT_LABELS.get(each.metric, each.label) for each in _moves(incident))
    return ", ".join(dict.fromkeys(found))


def page_command(incident: Incident) -> str:
    return f"stdm open incidents/{incident.id}"


def summary(incident: Incident) -> str:
    return incident.detail or "; ".join(map(_move, _moves(incident)))


def cause(incident: Incident) -> str | None:
    return "; ".join(map(_cause, incident.causes)) or None


def line(incident: Incident) -> str:
    """The incident in one line, for the console."""
    if incident.trouble:
        return f"{subject(incident)} ({incident.id}): {incident.detail}"
    start = f"{plain(incident.agent or '')} {_span(incident)} ({incident.id})"
    by_metric: dict[str, str] = {}
    for each in incident.causes:
        by_metric.setdefault(each.label, _cause(each))
    likely = f" Likely cause: {'; '.join(by_metric.values())}." if by_metric else ""
    return f"{start}: {summary(incident)}.{likely}"


def opening(incident: Incident, sessions: Sequence[str]) -> Message:
    tone: Tone = "failure" if incident.trouble else "warning"
    return _message(incident, tone, "Alert", _account(incident, sessions))


def reminder(incident: Incident, sessions: Sequence[str]) -> Message:
    return _message(incident, "warning", "Still open", _account(incident, sessions))


def recovery(incident: Incident) -> Message:
    if incident.trouble:
        return _message(incident, "success", "Resolved", [_TROUBLES[incident.trouble][1]])
    lines = [
        f"{plain(incident.agent or '')} is back to normal.",
        f"What it had, {_span(incident)}:",
        *map(_move, _moves(incident)),
    ]
    return _message(incident, "success", "Resolved", lines)


def closing(incident: Incident) -> Message:
    """Ends the page of an incident that was given up on."""
    return replace(_message(incident, "success", "Closed", []), is_for_pagers=True)


def _message(incident: Incident, tone: Tone, heading: str, lines: list[str]) -> Message:
    body = "\n".join([*lines, f"Incident {incident.id}: {page_command(incident)}"])
    title = f"{heading}: {subject(incident)}"
    return Message(incident.id, tone, title, body, is_last=not incident.is_open)


def _account(incident: Incident, sessions: Sequence[str]) -> list[str]:
    if incident.trouble:
        return [incident.detail, "For more: stdm status"]
    lines = [
        f"{plain(incident.agent or '')}, {_span(incident)}:",
        *map(_move, _moves(incident)),
    ]
    if not incident.is_open:
        lines.append("It is over.")
    if incident.session_count:
        lines.append(f"Sessions affected: {incident.session_count:,}")
    lines += ["Likely cause:" if incident.causes else "No one cause stands out."]
    lines += map(_cause, incident.causes)
    if incident.is_open and incident.is_of_silent_agent:
        lines.append("If it was switched off, add it to the alerts' retired list in stdm.toml.")
    if sessions:
        lines += ["Look at:", *(f"stdm session {session}" for session in sessions)]
    return lines


def _span(incident: Incident) -> str:
    return f"from {minute(incident.first_at)} to {minute(incident.until)}"


def _moves(incident: Incident) -> list[Episode]:
    """A silent agent's line has its traffic already."""
    is_silent = incident.is_of_silent_agent
    return [e for key, e in incident.moves.items() if not (is_silent and key.rule == "traffic")]


def _move(episode: Episode) -> str:
    key, unit = episode.key, episode.unit
    # An older release stored only the detector's values, in which traffic is that of a bucket.
    told = episode.figures or Figures(episode.value, episode.usual)
    per = " a day" if episode.bucket > timedelta(hours=1) else " an hour"
    if episode.metric == "new_error":
        sessions = count(round(told.value or 0), "session")
        return f"a new error in {sessions}: {_quoted(key.scope or '')}"
    text = f"{episode.label} {_amount(told.value, unit)}"
    if episode.metric in ("traffic", NO_SESSIONS):
        lead = "traffic" if episode.metric == "traffic" else "fell silent, with"
        noun = "session" if told.value == 1 else "sessions"
        text = f"{lead} {_amount(told.value, unit)} {noun}{per * (not told.is_total)}"
    if key.scope:
        text += f" for {key.scope_kind} {plain(key.scope)}"
    if told.usual is not None:
        text += f", usually {_amount(told.usual, unit)}"
    if (limit := episode.limit) is not None:
        # Some hours or days were past the limit, which the span as a whole need not be.
        is_past = told.value is not None and (told.value - limit) * (episode.value - limit) > 0
        text += ", past" if is_past and not told.is_total else ", at times past"
        text += f" the limit of {_amount(limit, unit)}{per * told.is_total}"
        text += f" in rule {plain(key.rule)}"
    return text


def _cause(cause: Cause) -> str:
    share = f"{cause.share:.0%} of the change in {cause.label}"
    name = _quoted(cause.name) if cause.kind == "error pattern" else plain(cause.name)
    how = ", by its share of the traffic" * (cause.is_mix and cause.kind != "error pattern")
    return f"{cause.kind} {name} ({share}{how})"


def _quoted(pattern: str) -> str:
    return f'"{plain(pattern)}"'


def _amount(value: float | None, unit: Unit) -> str:
    if value is None:
        return "unknown"
    if unit == "usd":
        return f"{value:,.3f} USD"
    if unit == "share":
        return f"{value:.1%}"
    if unit == "ms":
        return f"{value / 1000:,.1f} s"
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 2):g}"
