"""Running the rules over a warehouse, and bringing a ledger's incidents up to date."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from stdm.alerts import causes, figures, silent_agents, tracking
from stdm.alerts.episode import NO_SESSIONS, Judgement, State
from stdm.alerts.incident import Status, Trouble
from stdm.alerts.ledger import Ledger, Progress
from stdm.common import duck
from stdm.home.settings import Settings

_UNSETTLED = timedelta(days=8)
_LONGEST_HISTORY = timedelta(days=400)
_OLDEST_NEWS = timedelta(days=7)


def review(
    con: duck.Connection,
    ledger: Ledger,
    settings: Settings,
    now: datetime,
    *,
    is_backfill: bool,
    is_stale: bool = False,
) -> dict[str, list[str]]:
    """Gives the sessions to look at, by incident."""
    # Slow to import, and of no use to a run that fails earlier.
    from stdm.alerts.detection import judge

    newest = _turn_time(con, "max", now) or now
    progress = ledger.progress
    if progress and progress.settled_turn_count == _count(con, progress.settled_before):
        since = progress.settled_before
    else:
        since = max(_turn_time(con, "min", now) or now, newest - _LONGEST_HISTORY)
    # Judged as of its own end, an old export still shows what recovered within it.
    judgement = judge(con, settings, min(now, newest + timedelta(days=1)), since)
    seen_until = progress.newest_turn_at if progress and not is_backfill else None
    if settings.alerts.has_default(NO_SESSIONS):
        fresh_after = None if is_stale else now - timedelta(hours=settings.stale_after_hours)
        silent_agents.judge(con, ledger.incidents, judgement, now, fresh_after)
    ended = {each.id for each in ledger.incidents if not each.is_open}
    _track(ledger, judgement, settings, now, news_after(now, seen_until, settings))
    settled = newest - _UNSETTLED
    ledger.progress = Progress(newest, settled, _count(con, settled))
    examples = {}
    for incident in ledger.incidents:
        is_measured = all(episode.figures for episode in incident.episodes)
        if incident.episodes and (incident.is_open or incident.until > since or not is_measured):
            figures.measure(con, incident, ZoneInfo(settings.time_zone))
            examples[incident.id] = causes.explain(con, incident)
            is_resolving = incident.status is Status.RESOLVED and incident.id not in ended
            if is_resolving and figures.has_persisted(con, incident, now):
                incident.reopen()
    tracking.close_abandoned(ledger.incidents, settings.alerts.rule_names, newest)
    return examples


def _track(
    ledger: Ledger, judgement: Judgement, settings: Settings, now: datetime, news_at: datetime
) -> None:
    is_retired, incidents = settings.alerts.is_retired, ledger.incidents
    judgement.episodes[:] = [each for each in judgement.episodes if not is_retired(each.key.agent)]
    were_silent = {each.id for each in incidents if each.is_of_silent_agent}
    tracking.close_retired(incidents, is_retired)
    tracking.track(incidents, judgement, now, news_at)
    if settings.alerts.has_default(Trouble.MISSING_DATA):
        tracking.track_gaps(incidents, judgement.gaps, now, news_at)
    ledger.calm_rules = {}
    for key, state in judgement.states.items():
        if state is State.CALM and key.scope is None:
            ledger.calm_rules.setdefault(key.agent, []).append(key.rule)
    silent_agents.close_long_gone((each for each in incidents if each.id not in were_silent), now)


def news_after(now: datetime, seen_until: datetime | None, settings: Settings) -> datetime:
    """Yesterday is news. So is what happened while no run looked, up to a week back."""
    zone = ZoneInfo(settings.time_zone)
    day = min(now, seen_until or now).astimezone(zone).date() - timedelta(days=1)
    return max(datetime.combine(day, time(), zone).astimezone(UTC), now - _OLDEST_NEWS)


def _live_turns(until: datetime) -> str:
    return f"fct_turns where not is_test and started_at <= {duck.timestamp(until)}"


def _turn_time(con: duck.Connection, extreme: str, now: datetime) -> datetime | None:
    found = duck.scalar(con, f"select {extreme}(started_at) from {_live_turns(now)}")
    return found.replace(tzinfo=UTC) if found else None


def _count(con: duck.Connection, until: datetime) -> int:
    return int(duck.scalar(con, f"select count(*) from {_live_turns(until)}"))
