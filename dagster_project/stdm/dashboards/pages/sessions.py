"""The list of sessions, and one conversation."""

import math
from datetime import datetime
from itertools import chain
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec
from starlette.exceptions import HTTPException
from starlette.responses import Response

from stdm.alerts import causes
from stdm.alerts.incident import Incident
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.dashboards.pages import filters
from stdm.dashboards.pages.drill import Drill
from stdm.dashboards.pages.visit import Visit
from stdm.lake import damage
from stdm.metrics import FACTS, METRICS, Filter, dimensions
from stdm.troubleshoot import search
from stdm.troubleshoot.findings import ADVICE
from stdm.troubleshoot.lookup import Record
from stdm.troubleshoot.session import naming, page, reading

PAGE_SIZE = 50
_OUTCOMES = ("deflected", "escalated", "abandoned", "ambiguous", "unengaged")


class Asked(msgspec.Struct, frozen=True):
    """The list's own parameters. Its filters are named as the options of `stdm sessions`."""

    text: str | None = None
    error: str | None = None
    topic: str | None = None
    action: str | None = None
    outcome: str | None = None
    finding: str | None = None
    intent: str | None = None
    participant: str | None = None
    since: str | None = None
    until: str | None = None
    slower_than: Annotated[float, msgspec.Meta(ge=0, le=1e9)] | None = None
    failed: bool = False
    thumbs_down: bool = False
    incident: str | None = None
    dimension: str | None = None
    value: str = ""
    """With `dimension`, a driver."""
    sort: Literal["time", "wait", "cost"] = "time"
    page: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 1


def listing(visit: Visit) -> Response:
    query = visit.request.query_params
    asked, drill = filters.parse(query, Asked), Drill.parse(query)
    where, lake = visit.apply_filters(), damage.open_to_read(visit.home)
    among = []
    if incident := asked.incident and find_incident(visit, asked.incident):
        among.append(is_among(list(causes.affected(visit.con, incident))))
    driver = dimensions.named(visit.con, asked.dimension) if asked.dimension else None
    # A number or an incident dates its own rows, and their session can have begun the day before.
    if dated := drill or (incident and Drill(METRICS["turn_count"])):
        among.append(
            dated.sql(where, driver.has(asked.value, dated.metric.fact) if driver else None)
        )
    elif driver:
        among.append(driver.has(asked.value, FACTS["sessions"]))
    wanted = _search(asked, search.ANY_TRAFFIC if dated else where, ZoneInfo(visit.zone))
    rows, total = search.find(
        visit.con,
        lake,
        wanted,
        PAGE_SIZE,
        order=asked.sort,
        offset=(asked.page - 1) * PAGE_SIZE,
        among=" and ".join(among) or "true",
    )
    sought = [
        asked.action,
        asked.error,
        asked.topic,
        asked.value,
        *chain(*drill.values.values() if drill else ()),
    ]
    return visit.show(
        "sessions.j2",
        "Sessions",
        asked=asked,
        drill=drill,
        incident=incident,
        rows=with_errors(visit.con, rows, list(filter(None, sought))),
        total=total,
        pages=math.ceil(total / PAGE_SIZE),
        outcomes=_OUTCOMES,
        findings=sorted(ADVICE),
        has_dropped_text=asked.text and not all(part.has_text for part in lake.all_parts()),
    )


def detail(visit: Visit) -> Response:
    name, query = visit.request.path_params["id"].strip(), visit.request.query_params
    if "\0" in name or not (name and naming.fitting(visit.con, name)):
        raise HTTPException(
            404, f"No session has the id `{name}`. Sessions finds one by time, participant or text."
        )
    has_prompts = "prompts" in query
    found = reading.read(visit.home, name, with_prompts=has_prompts)
    body = page.body(found, visit.zone)
    return visit.show("session.j2", f"Session {name}", body=body, has_prompts=has_prompts)


def find_incident(visit: Visit, incident_id: str) -> Incident:
    for incident in Ledger.load(visit.home).incidents:
        if incident.id == incident_id:
            return incident
    raise HTTPException(404, f"No incident has the id `{incident_id}`. Incidents lists them all.")


def is_among(session_ids: list[str]) -> str:
    return f"session_id in (select unnest({duck.text_list(session_ids)}))"


def with_errors(con: duck.Connection, rows: list[Record], sought: list[str]) -> list[Record]:
    """Each session with its first failed step, of those that fit the sought names best."""
    failed = is_among([row["session_id"] for row in rows if row["error_count"]])
    found = duck.records(
        con,
        f"""
        select distinct on (session_id)
            session_id, step_id, step_name, error_message,
            len(list_intersect([step_name, error_pattern, topic], {duck.text_list(sought)})) as fit
        from fct_errors where {failed} order by session_id, fit desc, started_at, step_id""",
    )
    errors = {error["session_id"]: error for error in found}
    return [row | {"error": errors.get(row["session_id"])} for row in rows]


def _search(asked: Asked, where: Filter, zone: ZoneInfo) -> search.Search:
    return search.Search(
        where,
        since=_time(asked.since, zone),
        until=_time(asked.until, zone),
        participant=asked.participant,
        text=asked.text,
        topic=asked.topic,
        action=asked.action,
        error=asked.error,
        has_failed=asked.failed,
        outcome=asked.outcome,
        has_thumbs_down=asked.thumbs_down,
        finding=asked.finding,
        intent=asked.intent,
        slower_than_ms=None if asked.slower_than is None else round(asked.slower_than * 1000),
    )


def _time(text: str | None, zone: ZoneInfo) -> datetime | None:
    if text is None:
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    if time is None or not 1970 <= time.year < 3000:
        raise UsageError(f"Write the time `{text}` as 2026-10-06T14:30.")
    return time.replace(tzinfo=time.tzinfo or zone)
