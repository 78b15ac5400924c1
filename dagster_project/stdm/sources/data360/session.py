"""Requests as a signed-in user, repeated for as long as repeating can help."""

from typing import Any, TypeVar

import httpx
import msgspec

from stdm.home import settings
from stdm.sources.data360 import retries
from stdm.sources.data360.failures import SignInError, TransientError, failure
from stdm.sources.data360.sign_in import sign_in
from stdm.sources.data360.transport import Transport

API = "/services/data/v64.0"

T = TypeVar("T")


class Session:
    def __init__(self, org: settings.Org, transport: Transport) -> None:
        self._org, self._transport = org, transport
        self._grant = sign_in(org, transport)
        self.org_id = self._grant.org_id

    def call(self, method: str, path: str, shape: type[T], **options: Any) -> T:
        """The JSON reply to a request for `path`, which starts with a slash."""
        try:
            return retries.retrying(lambda: self._attempt(method, path, shape, options))
        except SignInError:
            pass  # Tokens come with no lifetime, so a 401 is the first news of their end.
        self._sign_in_again()
        return retries.retrying(lambda: self._attempt(method, path, shape, options))

    def _sign_in_again(self) -> None:
        grant = sign_in(self._org, self._transport)
        if grant.org_id != self.org_id:
            raise SignInError(
                f"The login changed from org {self.org_id} to {grant.org_id} during the run. "
                "Point it back at the first, then run again."
            )
        self._grant = grant

    def _attempt(self, method: str, path: str, shape: type[T], options: dict[str, Any]) -> T:
        headers = {
            "Authorization": f"Bearer {self._grant.token}",
            "X-Chatter-Entity-Encoding": "false",
        }
        url = self._grant.origin + path
        response = self._transport.send(method, url, headers=headers, **options)
        if not response.is_success:
            raise failure(response, self._transport.redactor)
        return _decode(response, shape)


def _decode(response: httpx.Response, shape: type[T]) -> T:
    try:
        # Not strict, because counts can arrive as strings.
        return msgspec.json.decode(response.content, type=shape, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass  # Its message can quote the body.
    raise TransientError(
        f"{response.url.host} answered with something other than the API's JSON. "
        "Check for maintenance, or a proxy that shows a page of its own, then run again."
    )
