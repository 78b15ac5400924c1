"""The boards, findings and deliveries: each a thin page over what a command reads."""

from dataclasses import replace
from datetime import UTC
from itertools import islice
from typing import Annotated

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response

from stdm.common import duck
from stdm.dashboards import report
from stdm.dashboards.boards import BOARDS, Board
from stdm.dashboards.boards.definitions import OVERVIEW, PIPELINE
from stdm.dashboards.boards.parts import ABOUT
from stdm.dashboards.pages import filters
from stdm.dashboards.pages.drill import BoardLinks, Drill
from stdm.dashboards.pages.visit import Visit
from stdm.dashboards.report import draw
from stdm.dashboards.report.query import Period, View, read
from stdm.home import Home, last_run
from stdm.ingest import holding
from stdm.lake import damage
from stdm.lake.store import Lake
from stdm.metrics import METRICS, Filter
from stdm.troubleshoot.findings import Recurrence, Scope, recurring

_DELIVERIES_PER_PAGE = 50
_MOST_FINDINGS = 100
_MOST_TABLE_ROWS = 25


class _Paging(msgspec.Struct):
    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1


def board(visit: Visit) -> Response:
    slug = visit.request.scope["path"].strip("/")
    shown = next((each for each in BOARDS if each.slug == slug), OVERVIEW)
    if shown is PIPELINE:
        # Deliveries go by the day that they landed, which can be long after their rows' days.
        view, about = report.recent_deliveries(visit.con), duck.scalar(visit.con, ABOUT.select())
    else:
        view, about = view_of(visit, visit.apply_filters()), None
    drawn = view and _drawn(visit, shown, view)
    return visit.show("dashboard.j2", shown.title, board=shown, view=view, drawn=drawn, about=about)


def findings(visit: Visit) -> Response:
    scope = Scope(visit.apply_filters())
    found = recurring(visit.con, damage.open_to_read(visit.home), scope)
    rows = [(each, _behind(each).parameters) for each in found[:_MOST_FINDINGS]]
    return visit.show("findings.j2", "Findings", rows=rows, total=len(found))


def deliveries(visit: Visit) -> Response:
    """From the lake, so a delivery that is held shows though no run has published since."""
    page = filters.parse(visit.request.query_params, _Paging).page
    lake, start = Lake.open(visit.home), (page - 1) * _DELIVERIES_PER_PAGE
    rows = list(islice(lake.deliveries(), start, start + _DELIVERIES_PER_PAGE + 1))
    return visit.show(
        "deliveries.j2",
        "Deliveries",
        rows=rows[:_DELIVERIES_PER_PAGE],
        page=page,
        has_more=len(rows) > _DELIVERIES_PER_PAGE,
        held=_held(visit.home),
    )


def delivery(visit: Visit) -> Response:
    number, lake = visit.request.path_params["id"], Lake.open(visit.home)
    if not (found := lake.delivery(number) if number <= lake.manifest.delivery_count else None):
        raise HTTPException(404, f"There is no delivery {number}. Deliveries lists them all.")
    awaited = _held(visit.home).get(number)
    return visit.show("delivery.j2", f"Delivery {number}", delivery=found, awaited=awaited)


def nothing_published(visit: Visit) -> Response:
    home = visit.home
    return visit.show(
        "unpublished.j2", "Nothing is published yet", held=_held(home), run=last_run.load(home)
    )


def view_of(visit: Visit, where: Filter) -> View | None:
    """The chosen days that have data, against the period before. None if there are none."""
    if not (history := visit.history):
        return None
    chosen = Period(*where.period or history)
    if not (days := chosen.within(history)):
        return None
    before = (chosen if chosen.is_month else days).previous.within(history)
    return View(replace(where, period=days), before, most_rows=_MOST_TABLE_ROWS)


def _drawn(visit: Visit, shown: Board, view: View) -> str:
    read(visit.con, [shown], [view], visit.zone)
    found = visit.con.sql("select agent_name, first_at, summary, incident_id from fct_incidents")
    ids = {(a, at.replace(tzinfo=UTC), s): id_ for a, at, s, id_ in found.fetchall()}
    # "All dates" would also list the sessions with no time, which no board counts.
    is_as_chosen = visit.choice.days(visit.history) == view.current
    always = {} if is_as_chosen else {"period": filters.written(view.current)}
    return draw.board(shown, view, BoardLinks(visit, view, ids, always))


def _behind(found: Recurrence) -> Drill:
    subject = [found.subject or ""]
    if found.finding == "error":
        return Drill(METRICS["failed_session_count"], {"error_pattern": subject})
    return Drill(METRICS["finding_session_count"], {"finding": [found.finding], "subject": subject})


def _held(home: Home) -> dict[int, str]:
    """What each held delivery waits for, by its number."""
    return {each.number: holding.awaited(each) for each in Lake.open(home).manifest.held}
