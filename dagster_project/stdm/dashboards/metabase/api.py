"""Calls to Metabase. The key goes only over TLS or loopback, and into no message."""

import os
from typing import Any, TypeAlias
from urllib.parse import urlsplit

import httpx

from stdm.common.errors import StdmError, UsageError
from stdm.sources.data360.transport import Transport, safe_origin

Json: TypeAlias = dict[str, Any]

URL_VARIABLE = "STDM_METABASE_URL"
KEY_VARIABLE = "STDM_METABASE_API_KEY"
_LONGEST_CAUSE = 300


class NotFoundError(StdmError):
    """Metabase has no such thing."""


class Api:
    def __init__(self) -> None:
        address, self.key = (os.environ.get(v, "").strip() for v in (URL_VARIABLE, KEY_VARIABLE))
        if not (address and self.key and self.key.isascii() and self.key.isprintable()):
            raise UsageError(
                f"Set {URL_VARIABLE} to your Metabase's address, and {KEY_VARIABLE} to an API key "
                "in its Administrators group."
            )
        if not (origin := safe_origin(address)):
            raise UsageError(
                f"{URL_VARIABLE} must be an address such as https://metabase.example.com. "
                "Plain http is for this machine only."
            )
        self.url = origin + urlsplit(f"//{address.split('://')[-1]}").path.rstrip("/")
        self._transport = Transport()
        self.hide(self.key)

    def close(self) -> None:
        self._transport.close()

    def hide(self, secret: str) -> None:
        self._transport.redactor.hide(secret)

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        response = self._transport.send(
            method, f"{self.url}/api/{path}", json=body, headers={"X-API-Key": self.key}
        )
        if not response.is_success:
            raise self._refusal(f"{method} /api/{path}", response)
        try:
            return response.json()
        except ValueError:
            raise StdmError(
                f"{self.url} does not answer as Metabase does. Check {URL_VARIABLE}."
            ) from None

    def _refusal(self, request: str, response: httpx.Response) -> StdmError:
        status = response.status_code
        if status in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            return StdmError(
                f"Metabase refused {request} ({status}). {KEY_VARIABLE} must hold an API key in "
                "its Administrators group."
            )
        if status == httpx.codes.NOT_FOUND or response.is_redirect:
            kind = StdmError if response.is_redirect else NotFoundError
            return kind(f"{self.url} answered {request} with {status}. Check {URL_VARIABLE}.")
        cause = self._transport.redactor.clean(response.text)[:_LONGEST_CAUSE]
        return StdmError(
            f"Metabase answered {request} with {status}: {cause}\n"
            "What was done so far is kept, and `stdm metabase` goes on from there."
        )
