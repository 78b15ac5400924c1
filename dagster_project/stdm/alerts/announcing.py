"""Which messages are due: the gap between what is so and what people were told."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from stdm.alerts import messages
from stdm.alerts.incident import Incident, Status, Told
from stdm.alerts.ledger import Ledger, Message


def announce(
    ledger: Ledger, now: datetime, remind_after_hours: int, examples: Mapping[str, Sequence[str]]
) -> list[Message]:
    """Marks them as told. `examples` has each incident's sessions to look at."""
    due = []
    for incident in sorted(ledger.incidents, key=lambda each: each.first_at):
        if incident.told in (Told.HISTORY, Told.ALL):
            continue
        if ledger.silenced_until(incident, now):
            # Whoever heard of it is owed its recovery, once the silence ends.
            if incident.told is Told.OPENING:
                continue
        else:
            sessions = examples.get(incident.id, ())
            if message := _next_message(incident, now, remind_after_hours, sessions):
                due.append(replace(message, follows=incident.told))
                incident.told, incident.told_at = Told.OPENING, now
        if not incident.is_open:
            incident.told = Told.ALL
    return due


def _next_message(
    incident: Incident, now: datetime, remind_after_hours: int, sessions: Sequence[str]
) -> Message | None:
    if incident.told is Told.NOTHING:
        return messages.opening(incident, sessions)
    if incident.status is Status.RESOLVED:
        return messages.recovery(incident)
    reminds = remind_after_hours and incident.is_open and not incident.trouble
    if reminds and now - (incident.told_at or now) >= timedelta(hours=remind_after_hours):
        return messages.reminder(incident, sessions)
    return None
