"""Telling an outside monitor of each good run, so that it can raise the alarm when none comes."""

import logging
import os
import ssl
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import truststore

log = logging.getLogger(__name__)

VARIABLE = "STDM_HEARTBEAT_URL"
TIMEOUT_SECONDS = 10.0


def ping() -> None:
    """GET the heartbeat URL, if there is one. The run is already good, so a failure only warns."""
    url = os.environ.get(VARIABLE, "").strip()
    if url and (cause := _failure(url)):
        log.warning("Warning: no heartbeat reached %s: %s.", VARIABLE, cause)


def _failure(url: str) -> str | None:
    """The cause in our own words: the URL is a secret, and an error's text can quote it."""
    if not url.lower().startswith(("https://", "http://")):
        return "it must start with https:// or http://"
    trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        # Not httpx, which logs the URL of every request.
        request = Request(url, headers={"User-Agent": "stdm"})
        urlopen(request, timeout=TIMEOUT_SECONDS, context=trust).close()
    except HTTPError as error:
        error.close()
        return f"the server answered {error.code}"
    except (OSError, HTTPException, ValueError) as error:
        cause = error.reason if isinstance(error, URLError) else error
        return f"the request failed ({type(cause).__name__})"
    return None
