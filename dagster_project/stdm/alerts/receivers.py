"""Sending through Apprise. A URL is a secret: it reaches no log, file or error."""

import hashlib
import logging
import os
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stdm.alerts.ledger import Message, Tone
from stdm.home import Home

if TYPE_CHECKING:
    from apprise import NotifyBase
    from apprise.plugins.pagerduty import NotifyPagerDuty

VARIABLE = "STDM_ALERT_URLS"
_TIMEOUT_SECONDS = 30
_LONGEST_TEAMS_TEXT = 20_000
"""Teams takes a card of 28 KB. Apprise's own limit is 1,000 characters."""
# A comma can also stand inside a URL, between an email's recipients.
_BETWEEN_URLS = re.compile(r"[\s,]+(?=[A-Za-z][\w+]*://)")


@dataclass(frozen=True)
class Receiver:
    name: str
    url: str = field(repr=False)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.url.encode()).hexdigest()[:16]

    def takes(self, message: Message) -> bool:
        return not message.is_for_pagers or self.url.lower().startswith("pagerduty://")

    def send(self, message: Message) -> str | None:
        """Gives the cause of a failure, in our own words."""
        if not self.takes(message):
            return None
        # Apprise and the libraries under it quote URLs in their logs.
        was_disabled = logging.root.manager.disable
        logging.disable()
        try:
            return self._send(message)
        except Exception as error:
            return f"sending failed ({type(error).__name__})"
        finally:
            logging.disable(was_disabled)

    def _send(self, message: Message) -> str | None:
        from apprise import Apprise
        from apprise.plugins.pagerduty import NotifyPagerDuty
        from apprise.plugins.workflows import NotifyWorkflows

        service = Apprise.instantiate(self.url)
        if service is None:
            return "it is not a URL that Apprise knows"
        if isinstance(service, NotifyPagerDuty):
            is_sent = _page(service, message)
        elif isinstance(service, NotifyWorkflows):
            service.body_maxlen = _LONGEST_TEAMS_TEXT
            # A card's Markdown joins lines that have no blank line between them. It needs no
            # escapes, which Teams would show: `messages.plain` has left no markup in names.
            body = message.body.replace("\n", "\n\n")
            is_sent = _notify(service, message.title, body, message.tone, "markdown")
        else:
            is_sent = _notify(service, message.title, message.body, message.tone)
        return None if is_sent else "it could not be reached, or refused the message"


def _page(service: "NotifyPagerDuty", message: Message) -> bool:
    """A trigger, a resolve, or both for what is over by the time that it is told."""
    is_recovery = message.tone == "success"
    actions = ["trigger"] * (not is_recovery) + ["resolve"] * (is_recovery or message.is_last)
    service.dedup = f"stdm-{message.incident_id}"
    # PagerDuty refuses a summary that is too long, so the details have the whole message.
    service.details["message"] = message.body
    summary = f"{message.title}\n{message.body}".encode()[: service.body_maxlen]
    for action in actions:
        service.action = action
        if not _notify(service, "", summary.decode(errors="ignore"), message.tone):
            return False
    return True


def _notify(service: "NotifyBase", title: str, body: str, tone: Tone, form: str = "text") -> bool:
    from apprise import Apprise

    sent = Apprise(service).notify(body, title, tone, body_format=form, timeout=_TIMEOUT_SECONDS)
    return bool(sent)


def configured(home: Home) -> list[Receiver]:
    if is_demo(home):
        return []
    listed = _BETWEEN_URLS.split(os.environ.get(VARIABLE, ""))
    urls = dict.fromkeys(filter(None, (url.strip().strip(",") for url in listed)))
    return [Receiver(f"URL {at} of {VARIABLE}", url) for at, url in enumerate(urls, start=1)]


def is_demo(home: Home) -> bool:
    """Nobody should be paged for a made-up org."""
    return (home.root / ".demo").exists()
