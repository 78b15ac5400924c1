"""Sending through Apprise. A URL is a secret: it reaches no log, file or error."""

import hashlib
import logging
import os
import re
from dataclasses import dataclass, field

from stdm.alerts.ledger import Message
from stdm.home import Home

VARIABLE = "STDM_ALERT_URLS"
_TIMEOUT_SECONDS = 30
# A comma can also stand inside a URL, between an email's recipients.
_BETWEEN_URLS = re.compile(r"[\s,]+(?=[A-Za-z][\w+]*://)")


@dataclass(frozen=True)
class Receiver:
    name: str
    url: str = field(repr=False)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.url.encode()).hexdigest()[:16]

    def send(self, message: Message) -> str | None:
        """Gives the cause of a failure, in our own words."""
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
        from apprise import Apprise, NotifyFormat
        from apprise.plugins.pagerduty import NotifyPagerDuty

        service = Apprise.instantiate(self.url)
        if service is None:
            return "it is not a URL that Apprise knows"
        if isinstance(service, NotifyPagerDuty):
            # Or the recovery would page someone, instead of ending the page.
            service.action, service.dedup = "map", f"stdm-{message.incident_id}"
        result = Apprise(service).notify(
            message.body,
            message.title,
            message.tone,
            body_format=NotifyFormat.TEXT,
            timeout=_TIMEOUT_SECONDS,
        )
        return None if result else "it could not be reached, or refused the message"


def configured(home: Home) -> list[Receiver]:
    if is_demo(home):
        return []
    listed = _BETWEEN_URLS.split(os.environ.get(VARIABLE, ""))
    urls = dict.fromkeys(filter(None, (url.strip().strip(",") for url in listed)))
    return [Receiver(f"URL {at} of {VARIABLE}", url) for at, url in enumerate(urls, start=1)]


def is_demo(home: Home) -> bool:
    """Nobody should be paged for a made-up org."""
    return (home.root / ".demo").exists()
