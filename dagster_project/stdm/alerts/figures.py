"""The figures that people are told: each declared metric, measured over the incident's span."""

import dataclasses
from datetime import UTC, datetime, timedelta
from math import ceil
from zoneinfo import ZoneInfo

from stdm.alerts.detection.queries import Scope
from stdm.alerts.detection.rules import watched_metric
from stdm.alerts.episode import Episode, Figures
from stdm.alerts.evidence import BASELINE
from stdm.alerts.incident import Incident
from stdm.common import duck
from stdm.metrics import FACTS, Filter, Metric, select

_WEEK = timedelta(days=7)
_PLAINLY_WORSE = 1.5
Span = tuple[datetime, datetime]


def measure(con: duck.Connection, incident: Incident, zone: ZoneInfo) -> None:
    """The detector's own values are averages of hours, and an average of p95s is no p95."""
    found = {key: _figures(con, move, zone) for key, move in incident.moves.items()}
    incident.episodes = [dataclasses.replace(e, figures=found[e.key]) for e in incident.episodes]


def has_persisted(con: duck.Connection, incident: Incident, now: datetime) -> bool:
    """Whether a rate or a time has since stayed nearer its bad level than its usual one.

    The detector takes a shift of many days for the new normal, which is no recovery.
    """
    for move in incident.moves.values():
        if move.limit is not None or not move.figures or move.figures.is_total:
            continue
        scope, bad, usual = Scope.of(move.key), move.figures.value, move.figures.usual
        metric = watched_metric(move.metric, is_of_action=bool(scope.action))
        since = _value(con, metric, scope, (move.until, now))
        if bad and usual and since and bad > _PLAINLY_WORSE * usual and since > (bad + usual) / 2:
            return True
    return False


def _figures(con: duck.Connection, move: Episode, zone: ZoneInfo) -> Figures:
    scope, span = Scope.of(move.key), (move.first_at, move.until)
    metric = watched_metric(move.metric, is_of_action=bool(scope.action))
    value = _value(con, metric, scope, span)
    if metric.denominator:
        return Figures(value, _value(con, metric, scope, (span[0] - BASELINE, span[0])))
    # A total grows with its span and follows the week, so it needs the same hours of another week.
    back = _WEEK * ceil((move.until - move.first_at) / _WEEK)
    start, end = ((each.astimezone(zone) - back).astimezone(UTC) for each in span)
    usual = _value(con, metric, scope, (start, end)) if _was_live(con, scope, start) else None
    return Figures(value, usual, is_total=True)


def _value(con: duck.Connection, metric: Metric, scope: Scope, span: Span) -> float | None:
    where = Filter(scope.agent, span=span)
    value = duck.scalar(con, select([metric], where, also=scope.part(metric.fact, where)))
    if value is None and not metric.denominator:
        # A sum over no rows is NULL, which is 0 only for data that every org has.
        needs = metric.needs
        rows = f"select count(*) from {metric.fact.table} where {where.sql(metric.fact)}"
        return 0 if (not needs or needs.is_core) and not duck.scalar(con, rows) else None
    return None if value is None else float(value)


def _was_live(con: duck.Connection, scope: Scope, at: datetime) -> bool:
    """Before an agent's first session, its usual total is unknown and not 0."""
    rows = f"fct_sessions where {Filter(scope.agent).sql(FACTS['sessions'])}"
    first = duck.scalar(con, f"select min(started_at) from {rows}")
    return first is not None and first.replace(tzinfo=UTC) < at + timedelta(hours=1)
