"""One HTTP exchange: where it may go, whom it trusts, and what a network failure means."""

import ipaddress
import logging
import os
import ssl
from typing import Any

import httpx
import truststore

from stdm.common.errors import UsageError
from stdm.sources.data360.failures import OrgError, Redactor, TransientError

_TIMEOUT = httpx.Timeout(120, connect=15)


class Transport:
    def __init__(self) -> None:
        for name in ("httpx", "httpcore"):  # They log addresses and headers.
            logging.getLogger(name).setLevel(logging.WARNING)
        self.redactor = Redactor()
        self._http = _http_client()

    def close(self) -> None:
        self._http.close()

    def send(self, method: str, url: str, **options: Any) -> httpx.Response:
        try:
            return self._http.request(method, url, **options)
        except httpx.RequestError as error:
            failure = self._explain(error, httpx.URL(url).host)
        # Raised out here so that it has no link to httpx's error, which holds the request.
        raise failure

    def _explain(self, error: httpx.RequestError, host: str) -> OrgError:
        cause = self.redactor.clean(str(error)).rstrip(".") or type(error).__name__
        if _is_about_certificate(error):
            return OrgError(
                f"The certificate of {host} is not trusted: {cause}. If your company has its own "
                "certificate authority, install it on this machine or name it in SSL_CERT_FILE."
            )
        is_refused_by_proxy = isinstance(error, httpx.ProxyError) and cause.startswith("4")
        return (OrgError if is_refused_by_proxy else TransientError)(
            f"Could not reach {host}: {cause}. Check the address, the network and HTTPS_PROXY."
        )


def safe_origin(address: str) -> str | None:
    """The scheme, host and port of an address, or None if credentials must not go there."""
    try:
        url = httpx.URL(address if "://" in address else f"https://{address}")
    except httpx.InvalidURL:
        return None
    is_private = url.scheme == "https" or (url.scheme == "http" and _is_loopback(url.host))
    if not is_private or not url.host or url.userinfo:
        return None
    return f"{url.scheme}://{url.netloc.decode()}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_about_certificate(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _http_client() -> httpx.Client:
    trust = _trust()
    try:
        # Plain http goes only to loopback, and a proxy would carry it off the machine.
        return httpx.Client(
            verify=trust, timeout=_TIMEOUT, follow_redirects=False, mounts={"http://": None}
        )
    except (ValueError, ImportError, httpx.InvalidURL):
        pass  # Its message can quote the proxy's password.
    raise UsageError(
        "The proxy settings cannot be used. HTTPS_PROXY and ALL_PROXY take an address such as "
        "http://proxy.example.com:8080, and NO_PROXY a list of hosts."
    )


def _trust() -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if bundle := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise UsageError(
                f"SSL_CERT_FILE names {bundle}, which is not a readable file of PEM certificates."
            ) from error
    return context
