"""Messages on their way. Each receiver gets each, in order, whatever becomes of the others."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from stdm.alerts.ledger import Ledger, Letter, Message
from stdm.alerts.receivers import Receiver
from stdm.home import Home
from stdm.wording import count

log = logging.getLogger(__name__)

_KEPT_FOR = timedelta(days=7)


def post(
    ledger: Ledger, messages: Sequence[Message], receivers: Sequence[Receiver], now: datetime
) -> None:
    kept = [letter for letter in ledger.outbox if now - letter.written_at <= _KEPT_FOR]
    if dropped := len(ledger.outbox) - len(kept):
        log.warning("Warning: gave up on %s after %s days.", _letters(dropped), _KEPT_FOR.days)
    digests = [receiver.digest for receiver in receivers]
    for letter in kept:
        # A URL that did not work is usually fixed by editing it, which gives it another hash.
        unreached = [each for each in digests if each not in letter.reached]
        if set(letter.receivers) - set(digests) and set(unreached) - set(letter.receivers):
            letter.receivers = unreached
    ledger.outbox = kept + [Letter(each, now, digests.copy()) for each in messages if digests]


def deliver(home: Home, ledger: Ledger, receivers: Sequence[Receiver]) -> int:
    """Saves after each delivery, so a kill repeats at most the one under way."""
    sent = 0
    for receiver in receivers:
        waiting = [letter for letter in ledger.outbox if receiver.digest in letter.receivers]
        for done, letter in enumerate(waiting):
            if failure := receiver.send(letter.message):
                log.warning(
                    "Warning: %s did not get %s: %s. The next run tries again.",
                    receiver.name,
                    _letters(len(waiting) - done),
                    failure,
                )
                break
            letter.receivers.remove(receiver.digest)
            letter.reached.append(receiver.digest)
            letter.has_reached_any = True
            ledger.outbox = [each for each in ledger.outbox if each.receivers]
            ledger.save(home)
            sent += 1
    return sent


def _letters(number: int) -> str:
    return count(number, "alert message")
