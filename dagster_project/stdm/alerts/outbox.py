"""Which messages are due, and sending them: to each receiver in order, whatever others do."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from stdm.alerts import messages
from stdm.alerts.incident import Incident, Notified, Status
from stdm.alerts.ledger import Ledger, Message, QueuedMessage
from stdm.alerts.receivers import Receiver
from stdm.common.wording import count
from stdm.home import Home

log = logging.getLogger(__name__)

_KEPT_FOR = timedelta(days=7)


def post(
    ledger: Ledger, messages: Sequence[Message], receivers: Sequence[Receiver], now: datetime
) -> None:
    kept = [queued for queued in ledger.outbox if now - queued.written_at <= _KEPT_FOR]
    if dropped := len(ledger.outbox) - len(kept):
        log.warning("Warning: gave up on %s after %s days.", _counted(dropped), _KEPT_FOR.days)
    digests = [receiver.digest for receiver in receivers]
    for queued in kept:
        # A URL that did not work is usually fixed by editing it, which gives it another hash.
        unreached = [each for each in digests if each not in queued.reached]
        if set(queued.receivers) - set(digests) and set(unreached) - set(queued.receivers):
            queued.receivers = unreached
    for message in messages:
        if takers := [receiver.digest for receiver in receivers if receiver.takes(message)]:
            kept.append(QueuedMessage(message, now, takers))
    ledger.outbox = kept


def deliver(home: Home, ledger: Ledger, receivers: Sequence[Receiver]) -> int:
    """Saves after each delivery, so a kill repeats at most the one under way."""
    sent = 0
    for receiver in receivers:
        waiting = [queued for queued in ledger.outbox if receiver.digest in queued.receivers]
        for done, queued in enumerate(waiting):
            if failure := receiver.send(queued.message):
                log.warning(
                    "Warning: %s did not get %s: %s. The next run tries again.",
                    receiver.name,
                    _counted(len(waiting) - done),
                    failure,
                )
                break
            queued.receivers.remove(receiver.digest)
            queued.reached.append(receiver.digest)
            queued.has_reached_any = True
            ledger.outbox = [each for each in ledger.outbox if each.receivers]
            ledger.save(home)
            sent += 1
    return sent


def _counted(number: int) -> str:
    return count(number, "alert message")


def announce(
    ledger: Ledger, now: datetime, remind_after_hours: int, examples: Mapping[str, Sequence[str]]
) -> list[Message]:
    """Marks them as told. `examples` has each incident's sessions to look at."""
    due = []
    for incident in sorted(ledger.incidents, key=lambda each: each.first_at):
        if incident.told in (Notified.HISTORY, Notified.ALL):
            continue
        if ledger.silenced_until(incident, now):
            # Whoever heard of it is owed its recovery, once the silence ends.
            if incident.told is Notified.OPENING:
                continue
        else:
            sessions = examples.get(incident.id, ())
            if message := _next_message(incident, now, remind_after_hours, sessions):
                due.append(replace(message, follows=incident.told))
                incident.told, incident.told_at = Notified.OPENING, now
        if not incident.is_open:
            incident.told = Notified.ALL
    return due


def _next_message(
    incident: Incident, now: datetime, remind_after_hours: int, sessions: Sequence[str]
) -> Message | None:
    if incident.told is Notified.NOTHING:
        return messages.opening(incident, sessions)
    if incident.status is Status.RESOLVED:
        return messages.recovery(incident)
    if incident.status is Status.CLOSED:
        return messages.closing(incident)
    reminds = remind_after_hours and not incident.trouble
    if reminds and now - (incident.told_at or now) >= timedelta(hours=remind_after_hours):
        return messages.reminder(incident, sessions)
    return None
