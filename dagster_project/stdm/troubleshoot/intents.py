"""What users ask for, ranked by how often the agent fails at it, with examples from the lake."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

import msgspec

from stdm.common import duck
from stdm.lake.store import Lake
from stdm.metrics import FACTS, METRICS, Filter
from stdm.troubleshoot.lookup import Lookup, Record
from stdm.troubleshoot.trends import Traffic, standard_errors

_MOMENTS = FACTS["moments"]
_FAILURE = METRICS["moment_failure_rate"]
FAILING = "{} / ({} + 20e0)".format(*(part.sql() for part in _FAILURE.parts))
"""The failure rate with 20 good requests added, so that one failure of one does not come first."""
_MEASURES = {
    "request_count": METRICS["moment_count"],
    "session_count": METRICS["moment_session_count"],
    "failure_rate": _FAILURE,
    "escalation_rate": METRICS["moment_escalation_rate"],
    "abandonment_rate": METRICS["moment_abandonment_rate"],
    "quality_score": METRICS["moment_quality_score"],
    **dict(zip(("failed", "judged"), _FAILURE.parts, strict=True)),
}
# Stricter than a trend's, because every intent is tried and the mark sends someone to work.
_STANDARD_ERRORS, _FEWEST_FAILURES = 3, 5
_EXAMPLE_COUNT = 3

_BY_INTENT = "(from fct_moments where intent is not null)"
# Each topic of a session stands in for a moment, and the last answers for how the session ended.
_BY_TOPIC = """(
    select
        session_id, agent_name, agent_version, channel, is_test, topic as intent, moment_date,
        raised.started_at, null::varchar as moment_id, null::double as quality_score,
        if(is_escalated, is_last, is_escalated) as is_escalated,
        if(is_abandoned, is_last, is_abandoned) as is_abandoned
    from fct_sessions inner join (
        select
            session_id, topic, min(turn_date) as moment_date, min(started_at) as started_at,
            max(turn_number) = max(max(turn_number)) over (partition by session_id) as is_last
        from fct_turns where topic is not null and is_user_turn is not false
        group by session_id, topic
    ) as raised using (session_id)
)"""
_SWITCHED_OFF = (
    "No intents have arrived, so these are topics. To get intents, turn on Agent Optimization in "
    "Setup > Einstein Audit, Analytics, and Monitoring Setup, and load AiAgentMoment, AiAgentTag, "
    "AiAgentTagDefinition and AiAgentTagAssociation."
)
_NONE_YET = "Salesforce has given these sessions no intents, so these are topics."


class Example(msgspec.Struct):
    session_id: str
    request: str | None
    """Salesforce's summary of what the user wanted."""
    reason: str | None
    """Its reason for the quality score."""


class Intent(msgspec.Struct):
    name: str
    request_count: int
    session_count: int
    failure_rate: float | None
    escalation_rate: float | None
    abandonment_rate: float | None
    quality_score: float | None
    is_most_failing: bool
    last_week_request_count: int
    prior_week_request_count: int
    trend: str | None
    first_seen: date | None
    examples: list[Example]
    """Those that failed first, the latest of them first."""

    @property
    def marks(self) -> list[str]:
        return ["fails most"] * self.is_most_failing + ["new"] * (self.trend == "new")


Order = Literal["failing", "volume", "escalation", "abandonment", "quality", "trend"]
_HIGHEST_FIRST: dict[Order, Callable[[Record], float | None]] = {
    "failing": lambda row: row["failing"],
    "volume": lambda row: row["request_count"],
    "escalation": lambda row: row["escalation_rate"],
    "abandonment": lambda row: row["abandonment_rate"],
    "quality": lambda row: row["quality_score"] and -row["quality_score"],
    "trend": lambda row: row["last_week_request_count"] - row["prior_week_request_count"],
}


@dataclass(frozen=True)
class Ranking:
    by: Literal["intent", "topic"]
    rows: list[Intent]
    note: str | None


def rank(con: duck.Connection, lake: Lake, where: Filter, order: Order = "failing") -> Ranking:
    """By topic, where none of the chosen sessions has an intent."""
    chosen = where.sql(_MOMENTS)
    [(named, total)] = con.execute(
        f"select count(intent), count(*) from fct_moments where {chosen}"
    ).fetchall()
    rows = _intents(con, lake, _BY_INTENT if named else _BY_TOPIC, where, order)
    if named:
        unnamed = (
            f"Left out, for want of an intent so far: {total - named:,} of {total:,} requests."
        )
        return Ranking("intent", rows, unnamed if total > named else None)
    has_any = duck.scalar(con, f"select 1 from {_BY_INTENT} limit 1")
    return Ranking("topic", rows, _NONE_YET if has_any else _SWITCHED_OFF)


def _intents(
    con: duck.Connection, lake: Lake, moments: str, where: Filter, order: Order
) -> list[Intent]:
    measures = ", ".join(f"{metric.sql()} as {name}" for name, metric in _MEASURES.items())
    worst = f"coalesce({_FAILURE.parts[0].count}, false), coalesce(moment_date, '1970-01-01')"
    rows = duck.records(
        con,
        f"""
        select * from (
            select
                intent as name, {measures}, {FAILING} as failing,
                coalesce(histogram(moment_date), map()) as daily,
                max(({worst}, session_id, moment_id), {_EXAMPLE_COUNT}) as cited
            from {moments} where {where.sql(_MOMENTS)} group by intent
        ) inner join (
            select intent as name, min(moment_date) as first_seen
            from {moments} where {replace(where, period=None).sql(_MOMENTS)} group by intent
        ) using (name)""",
    )
    days = {day for row in rows for day in row["daily"]}
    traffic = Traffic({day: sum(row["daily"].get(day, 0) for row in rows) for day in days})
    failed, judged = (sum(row[name] for row in rows) for name in ("failed", "judged"))
    texts = _texts(con, lake, {moment: id_ for row in rows for *_, id_, moment in row["cited"]})
    for row in rows:
        own = row["failed"], row["judged"]
        is_above = standard_errors(own, (failed - own[0], judged - own[1])) > _STANDARD_ERRORS
        row["is_most_failing"] = is_above and own[0] >= _FEWEST_FAILURES
        weeks = traffic.weeks(row["daily"])
        row["last_week_request_count"], row["prior_week_request_count"] = weeks
        row["trend"] = traffic.trend(row["daily"], row["first_seen"])
        row["examples"] = [
            {"session_id": id_, "request": None, "reason": None} | texts.get(moment, {})
            for *_, id_, moment in row["cited"]
        ]
    key = _HIGHEST_FIRST[order]
    rows.sort(key=lambda row: (key(row) is None, -(key(row) or 0), row["name"]))
    return msgspec.convert(rows, list[Intent])


def _texts(con: duck.Connection, lake: Lake, sessions: dict[str | None, str]) -> dict[str, Record]:
    """The request and the reason of each moment. `sessions` has their sessions, by moment."""
    if not (moments := list(filter(None, sessions))):
        return {}
    lookup = Lookup.of_sessions(con, lake, *sessions.values())
    found = lookup.rows("moments", ["moment_id", "request_summary"], moment_id=moments)
    texts = {row["moment_id"]: {"request": row["request_summary"]} for row in found}
    scored = dict(
        con.execute(f"""
            select score_id, moment_id from fct_scores
            where scorer = 'quality' and not is_custom
                and moment_id in (select unnest({duck.text_list(moments)}))""").fetchall()
    )
    for row in lookup.rows("tag_associations", ["association_id", "reason"], association_id=scored):
        texts.setdefault(scored[row["association_id"]], {})["reason"] = row["reason"]
    return texts
