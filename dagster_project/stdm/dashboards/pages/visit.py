"""One request: the home as it is now, the chosen filters, and links that keep them."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import jinja2
import msgspec
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse

from stdm.common import duck, wording
from stdm.dashboards import report
from stdm.dashboards.boards import Unit
from stdm.dashboards.pages import filters
from stdm.dashboards.pages.filters import Choice, Offer
from stdm.dashboards.report import draw
from stdm.dashboards.report.query import Period, Status, status
from stdm.home import Home
from stdm.metrics import Filter
from stdm.troubleshoot.session import page as session_page
from stdm.warehouse import reader


class NothingPublishedError(Exception):
    """The page needs marts, and the home has none yet."""


@dataclass
class Visit:
    request: Request
    home: Home
    opened: ExitStack
    """Closes the warehouse once the page is drawn."""
    choice: Choice = field(default_factory=Choice)
    offer: Offer | None = None
    """Known only to a page that the filters apply to."""
    as_of: datetime | None = None

    def read_filters(self) -> None:
        choice = filters.parse(self.request.query_params, Choice)
        choice.days(None)  # Refuses a wrong period before any link can carry it on.
        self.choice = choice

    @cached_property
    def con(self) -> duck.Connection:
        if not self.home.warehouse.exists():
            raise NothingPublishedError
        return self.opened.enter_context(reader.marts(self.home))

    @property
    def status(self) -> Status:
        return status(self.con, self.home)

    @property
    def zone(self) -> str:
        return self.home.settings.time_zone

    def apply_filters(self) -> Filter:
        """The choice as a filter on the facts. The page then shows the form that changes it."""
        con, build = self.con, reader.published(self.home)
        self.as_of = build.as_of if build else None
        histories = report.histories(con, self.as_of or datetime.now(UTC), None)
        if self.choice.traffic is None:
            traffic = "test" if list(histories) == [True] else "live"
            self.choice = msgspec.structs.replace(self.choice, traffic=traffic)
        is_test = self.choice.where(None).is_test
        spans = [span for kind, span in histories.items() if is_test in (None, kind)]
        history = Period(min(spans).first, max(s.last for s in spans)) if spans else None

        rows = con.sql("select distinct agent_name, agent_version, channel from fct_sessions")
        known, agent = rows.fetchall(), (self.choice.agent or "").lower()
        its_own = [row for row in known if agent in ("", (row[0] or "").lower())]
        agents, versions, channels = (
            sorted({row[column] for row in among if row[column]})
            for column, among in enumerate((known, its_own, its_own))
        )
        self.offer = Offer(agents, versions, channels, history)
        return self.choice.where(history)

    @property
    def history(self) -> Period | None:
        return self.offer.history if self.offer else None

    def link(self, path: str, **parameters: object) -> str:
        """To another page, under the same filters but for those given."""
        return filters.address(path, msgspec.structs.asdict(self.choice) | parameters)

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The page's own, which hold when its filters change. Its page number does not."""
        query, others = self.request.query_params, {*Choice.__struct_fields__, "token", "page"}
        return {name: query.getlist(name) for name in query if name not in others}

    def here(self, **changes: object) -> str:
        return self.link(self.request.scope["path"], **(self.parameters | changes))

    def local(self, time: datetime) -> datetime:
        """In the home's zone. A time without a zone is the marts' UTC."""
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(ZoneInfo(self.zone))

    def time(self, time: datetime | None) -> str:
        return draw.written(time and self.local(time), Unit.TIME)

    def show(self, template: str, title: str, *, status: int = 200, **values: Any) -> HTMLResponse:
        html = templates().get_template(template).render(values, visit=self, title=title)
        return HTMLResponse(wording.inert(html), status)


@cache
def templates() -> jinja2.Environment:
    """The report's templates and helpers, and the pages' own."""
    shared = draw.templates()
    loaders = [
        jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        jinja2.DictLoader({"session.css": session_page.STYLESHEET.read_text(encoding="utf-8")}),
        *filter(None, [shared.loader]),
    ]
    environment = shared.overlay(loader=jinja2.ChoiceLoader(loaders))
    environment.globals = shared.globals | {
        "Unit": Unit,
        "PRESETS": filters.PRESETS,
        "TRAFFIC": filters.TRAFFIC,
        "message": _message,
    }
    return environment


def _message(text: str) -> Markup:
    """One of the commands' messages, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
