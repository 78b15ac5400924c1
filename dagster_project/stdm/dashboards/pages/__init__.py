"""`stdm open`: the boards, incidents and conversations of a home, drawn on each request."""

import logging
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import duckdb
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.routing import Route

from stdm.common.errors import StdmError, UsageError
from stdm.dashboards.boards import BOARDS
from stdm.dashboards.pages import comparing, incidents, intents, sessions, views
from stdm.dashboards.pages.access import Access, Tokens
from stdm.dashboards.pages.filters import tidied
from stdm.dashboards.pages.visit import NothingPublishedError, Visit, templates
from stdm.dashboards.report import draw
from stdm.home import Home

log = logging.getLogger(__name__)

PAGES: dict[str, Callable[[Visit], Response]] = {
    "/": views.board,
    **{f"/{board.slug}": views.board for board in BOARDS},
    "/incidents": incidents.listing,
    "/incidents/{id}": incidents.detail,
    "/sessions": sessions.listing,
    "/sessions/{id:path}": sessions.detail,
    "/intents": intents.listing,
    "/findings": views.findings,
    "/compare": comparing.page,
    "/deliveries": views.deliveries,
    "/deliveries/{id:int}": views.delivery,
}


def application(home: Home, tokens: Tokens) -> Starlette:
    """It answers only GET and HEAD, and no page writes to the home."""
    return Starlette(
        routes=[
            *(Route(path, _endpoint(home.root, page)) for path, page in PAGES.items()),
            Route("/static/plotly.js", lambda _: FileResponse(draw.plotly())),
            Route("/static/pages.js", _asset("pages.js", "text/javascript")),
            Route("/static/pages.css", _asset("pages.css", "text/css")),
            Route("/{path:path}", _endpoint(home.root, _unknown)),
        ],
        middleware=[Middleware(Access, tokens)],
    )


def _endpoint(root: Path, page: Callable[[Visit], Response]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        if address := tidied(request):
            return RedirectResponse(address, status_code=303)
        # The settings and the warehouse are opened anew, so a run shows at once and never waits.
        visit = Visit(request, Home(root), ExitStack())
        try:
            with visit.opened:
                visit.read_filters()
                return page(visit)
        except NothingPublishedError:
            return views.nothing_published(visit)
        except Exception as error:
            status, title, message = _explained(error)
            return visit.show("problem.j2", title, status=status, text=message)

    return respond


def _explained(error: Exception) -> tuple[int, str, str]:
    """The status, heading and message of a page that cannot be shown."""
    match error:
        case HTTPException():
            return error.status_code, "Not found", error.detail
        case UsageError():
            return 400, "That cannot be shown", str(error)
        case StdmError():
            return 503, "The home cannot be read", str(error)
    # Without the error's message or the address, since either can quote a conversation.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("A page failed with %s:\n%s", type(error).__name__, frames)
    if isinstance(error, duckdb.BinderException | duckdb.CatalogException | duckdb.IOException):
        cause = "Another release of stdm built it, or a file was replaced meanwhile."
        return 503, "The warehouse cannot be read", f"{cause} Reload, or use `stdm rebuild`."
    return 500, "This page failed", "The terminal that runs `stdm open` shows where."


def _unknown(_: Visit) -> Response:
    raise HTTPException(404, "There is no page at this address. The links above lead to them all.")


def _asset(name: str, media_type: str) -> Callable[[Request], Response]:
    """Each is a template, which includes the report's own styles or script."""
    return lambda _: Response(templates().get_template(name).render(), media_type=media_type)
