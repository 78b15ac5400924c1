"""Finding conversations from what a complaint says: when, who, which words, what went wrong."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Literal

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.lake import merging
from stdm.lake.manifest import ASIDE, UNDATED, Part
from stdm.lake.matching import Phrase
from stdm.lake.selection import Selection, names_user
from stdm.lake.store import Lake
from stdm.metrics import FACTS, Filter
from stdm.metrics.query import is_named
from stdm.troubleshoot import error_text
from stdm.troubleshoot.lookup import Record, cell

log = logging.getLogger(__name__)

COLUMNS = (
    "session_id",
    "started_at",
    "agent_name",
    "agent_version",
    "channel",
    "is_test",
    "turn_count",
    "error_count",
    "thumbs_down_count",
    "outcome",
    "longest_wait_ms",
    "cost_usd",
)
_NO_DAY = (UNDATED, ASIDE)

Order = Literal["time", "wait", "cost"]
_HIGHEST_FIRST: dict[Order, str] = {
    "time": "started_at",
    "wait": "longest_wait_ms",
    "cost": "cost_usd",
}
ANY_TRAFFIC = Filter(is_test=None)


@dataclass(frozen=True)
class Search:
    """A session must meet every criterion that is set. Letter case matters only in ids."""

    where: Filter = ANY_TRAFFIC
    since: datetime | None = None
    until: datetime | None = None
    participant: str | None = None
    text: str | None = None
    topic: str | None = None
    intent: str | None = None
    action: str | None = None
    error: str | None = None
    has_failed: bool = False
    outcome: str | None = None
    has_thumbs_down: bool = False
    finding: str | None = None
    slower_than_ms: int | None = None


def find(
    con: duck.Connection,
    lake: Lake,
    search: Search,
    limit: int,
    *,
    order: Order = "time",
    offset: int = 0,
    among: str = "true",
) -> tuple[list[Record], int]:
    """One page of the sessions that match, and how many match in all.

    `among` is a further condition on `fct_sessions`.
    """
    conditions = [f"({among})", *_on_marts(search)]
    if search.error:
        errors = error_text.whole_errors(con, lake, _has("fct_sessions", " and ".join(conditions)))
        conditions.append(_has(errors, error_text.holds(search.error)))
    if search.participant:
        conditions.append(f"session_id in ({_joined_by(lake, search, search.participant)})")
    if search.text:
        conditions.append(f"session_id in ({_holding(con, lake, search, search.text)})")
    # Only the sort key is kept of every match, which is far less to copy than whole rows.
    con.execute(f"""
        create or replace temp table found as
        select session_id, {_HIGHEST_FIRST[order]} as sort_key
        from fct_sessions where {" and ".join(conditions)}""")
    ordering = "order by sort_key desc nulls last, session_id"
    page = f"""
        select {", ".join(COLUMNS)} from fct_sessions
        inner join (from found {ordering} limit {limit} offset {offset}) using (session_id)
        {ordering}"""
    return duck.records(con, page), duck.scalar(con, "select count(*) from found")


def _on_marts(search: Search) -> Iterator[str]:
    yield search.where.sql(FACTS["sessions"])
    if search.since:
        yield f"greatest(started_at, last_activity_at) >= {duck.timestamp(search.since)}"
    if search.until:
        yield f"started_at < {duck.timestamp(search.until)}"
    if search.slower_than_ms is not None:
        yield f"longest_wait_ms > {search.slower_than_ms}"
    if search.outcome:
        yield is_named("outcome", search.outcome)
    if search.has_failed:
        yield "error_count > 0"
    if search.has_thumbs_down:
        yield "thumbs_down_count > 0"
    for fact, column, name in (
        ("fct_findings", "finding", search.finding),
        ("fct_turns", "topic", search.topic),
        ("fct_moments", "intent", search.intent),
    ):
        if name:
            yield _has(fact, is_named(column, name))
    if search.action:
        yield _has(
            "fct_steps", f"step_type = 'ACTION_STEP' and {is_named('step_name', search.action)}"
        )


def _joined_by(lake: Lake, search: Search, user: str) -> str:
    table, ids = TABLES["participants"], ("actor_id", "individual_id")
    versions = lake.scan(table, _near(lake.parts(table), search))
    rows = merging.latest(table, versions, ["session_id", *ids])
    return f"select {cell(table, 'session_id')} from ({rows}) where {names_user(table, ids, user)}"


def _holding(con: duck.Connection, lake: Lake, search: Search, text: str) -> str:
    """The sessions that `stdm forget --match --partial` would take."""
    parts = _near(lake.all_parts(), search)
    if dropped := [part.day for part in parts if not part.has_text and part.day not in _NO_DAY]:
        log.warning("keep_text_days has dropped text up to %s: it was not searched.", max(dropped))
    selection = Selection(con, lake, parts)
    selection.add_matching(Phrase(text, is_partial=True))
    selection.add_related()
    return selection.sessions


def _near(parts: list[Part], search: Search) -> list[Part]:
    """The period's files and a day's more each way, for sessions that cross its edge."""
    day, since, until = timedelta(days=1), search.since, search.until
    if period := search.where.period:
        since = since or datetime.combine(period[0], time.min, UTC)
        until = until or datetime.combine(period[1], time.min, UTC) + day
    first = f"{since - day:%Y-%m-%d}" if since else ""
    last = f"{until + day:%Y-%m-%d}" if until else UNDATED
    return [part for part in parts if first <= part.day <= last or part.day in _NO_DAY]


def _has(fact: str, condition: str) -> str:
    return f"session_id in (select session_id from {fact} where {condition})"
