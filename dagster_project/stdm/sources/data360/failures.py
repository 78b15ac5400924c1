"""The ways in which an org says no, and its words for them with secrets taken out."""

import html
import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

import httpx

from stdm.common.errors import StdmError


class OrgError(StdmError):
    """The org could not be reached, or would not answer."""


class SignInError(OrgError):
    """The credentials did not lead to a session."""


class ForbiddenError(OrgError):
    """The user lacks a permission."""


class ForbiddenTableError(ForbiddenError):
    """The user may not query one table."""

    def __init__(self, name: str, cause: ForbiddenError) -> None:
        super().__init__(f"The user may not query {name}: {cause}")
        self.name = name


class NotFoundError(OrgError):
    """The org has nothing at that address."""


class MissingTableError(OrgError):
    """A query names a table that the data space lacks."""


class BadRequestError(OrgError):
    """The org understood the request and rejected it."""


class AllocationError(OrgError):
    """The org's API calls for the day are used up."""


class TransientError(OrgError):
    """The only kind that is worth another try."""

    retry_after: str | None = None


_LONGEST_QUOTE = 300
_MISSING_TABLE = re.compile(
    r"""(table|relation) [\\"']*[\w.]+[\\"']* does not exist|42P01|DataModelEntity not found""",
    re.IGNORECASE,
)
_REJECTED = re.compile(r"BAD_REQUEST|INVALID_ARGUMENT")

_MENDS: dict[type[OrgError], str] = {
    SignInError: "Give the app the scopes api and cdp_query_api, or log in again with `sf`.",
    ForbiddenError: "Give the user a permission set that may query Data 360 and this data space.",
    NotFoundError: "Check that Data 360 is switched on; `stdm doctor` walks the set-up.",
    MissingTableError: "Check data_space in stdm.toml, and that session tracing is switched on.",
    BadRequestError: "`stdm doctor` checks the set-up.",
    AllocationError: "The org's API calls for 24 hours are spent. Run again when some are free.",
    TransientError: "Salesforce is busy or down. Run again later.",
}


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


def failure(response: httpx.Response, redactor: Redactor) -> OrgError:
    """The error that an unsuccessful reply stands for."""
    answer = f"{response.url.host} answered {response.status_code}"
    if 300 <= response.status_code < 400:
        return OrgError(
            f"{answer}, a redirect, which is never followed with credentials. "
            "Use the org's My Domain address, which ends in .my.salesforce.com."
        )
    kind = _kind(response.status_code, html.unescape(response.text))
    error = kind(f"{answer}: {reason(response, redactor)}. {_MENDS[kind]}")
    if isinstance(error, TransientError):
        error.retry_after = response.headers.get("Retry-After")
    return error


def reason(response: httpx.Response, redactor: Redactor) -> str:
    """The server's own words, on one line and without secrets."""
    body = json_of(response)
    first = body[0] if isinstance(body, list) and body else body
    keys = ("errorCode", "error", "message", "primaryMessage", "error_description")
    parts = [str(first[key]) for key in keys if key in first] if isinstance(first, dict) else []
    words = html.unescape(redactor.clean(": ".join(parts) or response.reason_phrase))
    # Cut last: half a secret would not be recognised.
    return " ".join(redactor.clean(words).split())[:_LONGEST_QUOTE].rstrip(".")


def json_of(response: httpx.Response) -> Any:
    """The body, or None when it is not JSON."""
    try:
        return response.json()
    except ValueError:
        return None


def _kind(status: int, body: str) -> type[OrgError]:
    if status == 403:
        return AllocationError if "REQUEST_LIMIT_EXCEEDED" in body else ForbiddenError
    # A missing table can arrive as a 500, so the body is read before a retry is allowed.
    if _MISSING_TABLE.search(body):
        return MissingTableError
    if status == 404 or "CDP tenant ID" in body:
        return NotFoundError
    if status in (408, 429) or (status >= 500 and not _REJECTED.search(body)):
        return TransientError
    return SignInError if status == 401 else BadRequestError
