"""Who gets an answer, and what the browser may do with it. The pages show customers' text."""

import secrets
from dataclasses import dataclass, field

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

HOST = "127.0.0.1"

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    # Plotly adds its own <style> elements. No other host can be reached from one.
    "style-src 'self' 'unsafe-inline'",
    "style-src-attr 'none'",
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _new_token() -> str:
    return secrets.token_urlsafe(32)


@dataclass
class Tokens:
    lasting: str = field(default_factory=_new_token)
    single_use: str | None = field(default_factory=_new_token)
    """For starting the browser: other users of the machine can read its command line."""

    def accept(self, given: str) -> bool:
        if self.single_use and secrets.compare_digest(given.encode(), self.single_use.encode()):
            self.single_use = None
            return True
        return secrets.compare_digest(given.encode(), self.lasting.encode())


class Access(BaseHTTPMiddleware):
    """A request needs a loopback host name, and the token in its address or in its cookie."""

    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        super().__init__(app)
        self.tokens = tokens

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        # Ports share their cookies, and two homes can be open at once.
        cookie = f"stdm-token-{request.scope['server'][1]}"
        given = request.query_params.get("token")
        response: Response
        if not _is_loopback(request.headers.get("host", "")):
            # Another site can point its own name at 127.0.0.1.
            response = PlainTextResponse(f"Open this page at {HOST} or localhost.", 403)
        elif not self.tokens.accept(request.cookies.get(cookie, "") if given is None else given):
            advice = "Open the address that `stdm open` printed. Its token is new at each start."
            response = PlainTextResponse(advice, 403)
        else:
            response = await call_next(request)
            if given:
                response.set_cookie(cookie, self.tokens.lasting, httponly=True, samesite="lax")
        is_asset = response.status_code == 200 and request.scope["path"].startswith("/static/")
        response.headers["Cache-Control"] = "private, max-age=300" if is_asset else "no-store"
        response.headers.update(_HEADERS)
        return response


def _is_loopback(host: str) -> bool:
    """On any port, since an SSH tunnel may use another."""
    name, _, port = host.lower().partition(":")
    return name in (HOST, "localhost") and (not port or port.isdigit())
