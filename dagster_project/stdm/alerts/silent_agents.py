"""An agent that has stopped having sessions, while the feed goes on.

The detector cannot keep this open: to it, any level that lasts becomes the usual one.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from stdm.alerts.episode import NO_SESSIONS, Episode, Judgement, Key, State
from stdm.alerts.incident import Incident, Notified, Status
from stdm.common import duck

_HOUR = timedelta(hours=1)
_HISTORY = timedelta(days=28)
_LEAST_DAYS = 5
_LEAST_SILENCE = timedelta(hours=24)
_LEAST_MISSED = 12
"""Sessions. By chance, a gap that long follows 6 sessions in a million."""
_LONGEST_FEED_GAP = timedelta(hours=12)
"""A stretch in which no agent has a session may be missing data, so only this much of it counts."""
_OLDEST_NEWS = timedelta(days=28)


def judge(
    con: duck.Connection,
    incidents: list[Incident],
    judgement: Judgement,
    now: datetime,
    fresh_after: datetime | None,
) -> None:
    """Add to the judgement. A silence opens only if the feed has a session since `fresh_after`."""
    begun = f"metric_hour <= {duck.timestamp(now)}"
    newest = max(_hours(con, begun, latest=True), default=None)
    if newest is None:
        return
    known = {
        (episode.key, episode.first_at): incident
        for incident in incidents
        for episode in incident.episodes
        if episode.metric == NO_SESSIONS
    }
    for (key, first_at), incident in known.items():
        later = f"{_live(key.agent)} and {begun} and metric_hour >= {duck.timestamp(first_at)}"
        if incident.is_open and (back := min(_hours(con, later), default=None)):
            judgement.states[key], judgement.calm_since[key] = State.CALM, back
            if back > first_at:
                judgement.episodes.append(_episode(key, first_at, back))
    is_fresh = fresh_after is not None and newest + _HOUR > fresh_after
    for agent, last in con.execute(f"""
        select agent_name, max(metric_hour) from agg_agent_hourly
        where agent_name is not null and not is_test and session_count > 0 and {begun}
        group by 1 order by 1""").fetchall():
        key, first_at = Key(NO_SESSIONS, agent), last.replace(tzinfo=UTC) + _HOUR
        holder = known.get((key, first_at))
        if holder.is_open if holder else is_fresh and _is_unlikely(con, agent, first_at, newest):
            judgement.states[key] = State.FIRING
            judgement.episodes.append(_episode(key, first_at, max(newest, first_at + _HOUR)))


def close_long_gone(incidents: Iterable[Incident], now: datetime) -> None:
    """An agent that stopped long before anyone looked was most likely switched off."""
    for incident in incidents:
        is_old = any(
            episode.metric == NO_SESSIONS and now - episode.first_at > _OLDEST_NEWS
            for episode in incident.episodes
        )
        if is_old and incident.is_open:
            incident.end(Status.CLOSED, incident.until)
            if incident.told is Notified.NOTHING:
                incident.told = Notified.HISTORY


def _is_unlikely(con: duck.Connection, agent: str, first_at: datetime, newest: datetime) -> bool:
    if newest - first_at < _LEAST_SILENCE:
        return False
    since = f"metric_hour >= {duck.timestamp(first_at - _HISTORY)}"
    usual = _hours(con, f"{_live(agent)} and {since} and metric_hour < {duck.timestamp(first_at)}")
    if len({hour.date() for hour in usual}) < _LEAST_DAYS or first_at - min(usual) < timedelta(7):
        return False
    during = f"metric_hour between {duck.timestamp(first_at)} and {duck.timestamp(newest)}"
    fed = pairwise([first_at, *_hours(con, during)])
    silence = sum((min(end - start, _LONGEST_FEED_GAP) for start, end in fed), timedelta())
    # Nights and weekends are not random, so it must also be far past any that the agent has had.
    longest = max(end - start for start, end in pairwise(usual))
    missed = sum(usual.values()) * (silence / (first_at - min(usual)))
    return silence >= max(_LEAST_SILENCE, 2 * longest) and missed >= _LEAST_MISSED


def _hours(con: duck.Connection, where: str, *, latest: bool = False) -> dict[datetime, int]:
    """The sessions of each hour that has any, in order."""
    rows = con.execute(f"""
        select metric_hour, sum(session_count) from agg_agent_hourly
        where session_count > 0 and {where} group by 1 order by 1 {"desc limit 1" * latest}""")
    return {hour.replace(tzinfo=UTC): sessions for hour, sessions in rows.fetchall()}


def _live(agent: str) -> str:
    return f"agent_name = {duck.literal(agent)} and not is_test"


def _episode(key: Key, first_at: datetime, until: datetime) -> Episode:
    return Episode(key, NO_SESSIONS, "sessions", "count", first_at, until - _HOUR, until, 0, 0)
