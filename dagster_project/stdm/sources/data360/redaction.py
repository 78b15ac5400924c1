"""Keeps secrets out of text that came from a server or another program."""

import json
import re
from urllib.parse import quote, quote_plus

_MASK = "[hidden]"
# Salesforce's session ids and the CLI's login links, which may be ones we were never given.
_KNOWN_SHAPES = re.compile(r"00D\w{12,15}(!|%21)[\w.]+|force://\S+")


class Redactor:
    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def hide(self, secret: str) -> None:
        """Remember a secret, as it is and as an echo of our request would spell it."""
        escaped = json.dumps(secret)[1:-1]
        self._spellings |= {secret, escaped, quote(secret, safe=""), quote_plus(secret)} - {""}

    def clean(self, text: str) -> str:
        for spelling in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(spelling, _MASK)
        return _KNOWN_SHAPES.sub(_MASK, text)
