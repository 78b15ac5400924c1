"""The incidents, and the page of one: its charts, causes and worst conversations."""

from datetime import UTC, datetime, timedelta

import msgspec
from markupsafe import Markup
from starlette.responses import Response

from stdm.alerts import causes, mart, messages
from stdm.alerts.detection.rules import NEW_ERROR, watched_metric
from stdm.alerts.episode import Episode
from stdm.alerts.incident import Incident
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.dashboards.boards import Board, Chart, Kind
from stdm.dashboards.boards.model import dimension
from stdm.dashboards.boards.parts import DATE, INCIDENTS, can_chart, chart
from stdm.dashboards.pages import filters, sessions
from stdm.dashboards.pages.drill import BoardLinks
from stdm.dashboards.pages.visit import Visit
from stdm.dashboards.report import draw
from stdm.dashboards.report.query import Period, View, read
from stdm.lake import damage
from stdm.metrics import Filter, dimensions
from stdm.metrics.breakdown import Breakdown, Part
from stdm.troubleshoot import search
from stdm.troubleshoot.lookup import Record

_WORST_COUNT, _CANDIDATE_COUNT = 10, 50
_STEP_AT_FAULT = {"error_rate": "failing", NEW_ERROR: "failing", "ttfr": "slowest"}
_DAYS_BEFORE, _DAYS_AFTER = timedelta(14), timedelta(7)
_COLUMN_OF_SCOPE = {
    ("action", "actions"): "step_name",
    ("topic", "turns"): "topic",
    ("pattern", "errors"): "error_pattern",
}
"""By a series' kind of scope and its fact."""


class _Asked(msgspec.Struct):
    by: str | None = None


def listing(visit: Visit) -> Response:
    rows = mart.rows(Ledger.load(visit.home), datetime.now(UTC))
    return visit.show("incidents.j2", "Incidents", rows=rows)


def detail(visit: Visit) -> Response:
    incident = sessions.find_incident(visit, visit.request.path_params["id"])
    title, summary = messages.subject(incident), messages.summary(incident)
    if incident.trouble:
        return visit.show("trouble.j2", title.capitalize(), incident=incident, summary=summary)
    last = incident.until - timedelta(seconds=1)
    days = Period(visit.local(incident.first_at).date(), visit.local(last).date())
    # An incident is of its agent's live traffic, whatever the filters say.
    own = {"agent": incident.agent, "version": None, "channel": None, "traffic": "live"}
    listed = own | {"period": filters.written(days), "incident": incident.id}
    affected = causes.affected(visit.con, incident)
    asked = filters.parse(visit.request.query_params, _Asked)
    by = dimensions.named(visit.con, asked.by) if asked.by else None
    return visit.show(
        "incident.j2",
        title,
        incident=incident,
        summary=summary,
        charts=_charts(visit, incident, days, own),
        worst=_worst(visit, incident, affected),
        session_count=len(affected),
        listed=listed,
        causes=[(each, causes.dimension_of(visit.con, each)) for each in incident.causes],
        dimensions=[each.name for each in dimensions.available(visit.con) if each.name != "agent"],
        by=by and by.name,
        breakdowns=_breakdowns(visit, incident, by) if by else {},
        behind=lambda side, _, part: (
            visit.link("/sessions", **listed, dimension=part.dimension.name, value=part.name)
            if side and affected
            else None
        ),
        sides=[filters.written(Period.ending(days.first - timedelta(1), 7)), listed["period"]],
    )


def _breakdowns(
    visit: Visit, incident: Incident, by: dimensions.Dimension
) -> dict[str, list[Part]]:
    """For each rate or time that moved, by its label."""
    found: dict[str, list[Part]] = {}
    for each in causes.evidence(visit.con, incident):
        if each.metric.denominator and each.episode.label not in found:
            breakdown = Breakdown.of(visit.con, each.metric, each.split)
            found[each.episode.label] = breakdown.with_figures(breakdown.parts(by))
    return {label: parts for label, parts in found.items() if parts}


def _charts(visit: Visit, incident: Incident, days: Period, own: dict[str, str | None]) -> Markup:
    """A board of the series that moved, from two weeks before to a week after."""
    charts = {each.title: each for each in map(_chart, incident.moves.values()) if each}
    if not charts:
        return Markup()
    board = Board("incident", "", "", (tuple(charts.values()),))
    newest = duck.scalar(
        visit.con, "select max(metric_date) from agg_agent_daily where not is_test"
    )
    last = max(days.last, min(days.last + _DAYS_AFTER, newest or days.last))
    view = View(Filter(incident.agent, period=(days.first - _DAYS_BEFORE, last)), most_rows=1000)
    read(visit.con, [board], [view], visit.zone)
    marked = view.rows[INCIDENTS.title]
    view.rows[INCIDENTS.title] = [row for row in marked if row["began"] == incident.first_at]
    return draw.board(board, view, BoardLinks(visit, view, always=own))


def _chart(episode: Episode) -> Chart | None:
    key = episode.key
    metric = watched_metric(episode.metric, is_of_action=key.scope_kind == "action")
    if not can_chart(metric):
        return None
    kind = Kind.LINES if metric.denominator else Kind.STACK
    column = _COLUMN_OF_SCOPE.get((key.scope_kind or "", metric.fact.name))
    if not (key.scope and column):
        return chart(f"{metric.title} by day", kind, [DATE], metric.name)
    # As a dimension too, so that each point's link carries it.
    by = [DATE, dimension("Of", column)]
    title = f"{metric.title} by day: {key.scope}"
    return chart(title, kind, by, metric.name, where=f"{column} = {duck.literal(key.scope)}")


def _worst(visit: Visit, incident: Incident, affected: dict[str, Episode]) -> list[Record]:
    """Some for each step at fault. Of the failed ones, those that show most causes come first."""
    by_step: dict[str | None, list[str]] = {}
    for session_id, episode in affected.items():
        by_step.setdefault(_STEP_AT_FAULT.get(episode.metric), []).append(session_id)
    ids = [each for some in by_step.values() for each in some[:_CANDIDATE_COUNT]]
    lake, among = damage.open_to_read(visit.home), sessions.is_among(ids)
    found, _ = search.find(visit.con, lake, search.Search(), len(ids), among=among)
    found = sessions.with_errors(visit.con, found, [cause.name for cause in incident.causes])
    rows = {row["session_id"]: row for row in found}
    worst = []
    for step, some in by_step.items():
        own = [rows[each] | {"opens_at": step} for each in some if each in rows]
        if step == "failing":
            own.sort(key=lambda row: -row["error"]["fit"] if row["error"] else 0)
        worst += own[: _WORST_COUNT // len(by_step)]
    return worst
