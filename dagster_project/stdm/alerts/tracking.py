"""How incidents open, grow and end. It reads no file and no clock."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime, timedelta

from stdm.alerts.episode import Episode, Gap, Judgement, State
from stdm.alerts.incident import Incident, Notified, Status, Trouble, incident_id
from stdm.common.wording import minute

_LONGEST_PAUSE = timedelta(hours=24)
_GIVE_UP_AFTER = timedelta(days=14)


def track(
    incidents: list[Incident], judgement: Judgement, now: datetime, news_after: datetime
) -> None:
    """Add the episodes to the incidents, and resolve those whose every series is calm.

    Only an incident that appears or grows past `news_after` is to be announced.
    """
    known = {incident.id: incident.until for incident in incidents}
    ongoing = {each.id for each in incidents if each.is_open and each.told is not Notified.HISTORY}
    for episode in sorted(judgement.episodes, key=lambda each: (each.first_at, each.key.rule)):
        if incident := _owner(incidents, episode, ongoing):
            if _is_relapse(incident, episode, judgement):
                incident.reopen()
            _absorb(incident, episode)
        else:
            agent = episode.key.agent
            name = incident_id(agent, episode.first_at.isoformat())
            incidents.append(Incident(id=name, opened_at=now, agent=agent, episodes=[episode]))
    for incident in incidents:
        is_news = incident.until > max(news_after, known.get(incident.id, news_after))
        if is_news and incident.told is Notified.HISTORY:
            incident.told = Notified.NOTHING
        if incident.is_open and (calm_at := _calm_at(incident, judgement, now)):
            incident.end(Status.RESOLVED, calm_at)


def track_gaps(
    incidents: list[Incident], gaps: list[Gap], now: datetime, news_after: datetime
) -> None:
    """Each gap is a trouble of its own, which begins when the gap does and ends once it is filled.

    One that stays is given up on, for the source may have nothing to fill it with.
    """
    known = {each.opened_at: each for each in incidents if each.trouble is Trouble.MISSING_DATA}
    for gap in gaps:
        if gap.first_at not in known:
            known[gap.first_at] = Incident(
                id=incident_id(Trouble.MISSING_DATA, gap.first_at.isoformat()),
                opened_at=gap.first_at,
                trouble=Trouble.MISSING_DATA,
                told=Notified.NOTHING if gap.until >= news_after else Notified.HISTORY,
            )
            incidents.append(known[gap.first_at])
        known[gap.first_at].detail = (
            f"No agent has a session from {minute(gap.first_at)} to {minute(gap.until)}. "
            "Load that time again. If the source has none either, no agent was in use."
        )
    ends = {gap.first_at: gap.until for gap in gaps}
    for start, incident in known.items():
        if incident.is_open and now - ends.get(start, start) > _GIVE_UP_AFTER:
            incident.end(Status.CLOSED, now)
        elif incident.is_open and start not in ends:
            incident.end(Status.RESOLVED, now)


def close_abandoned(
    incidents: list[Incident], rules: Collection[str], newest_turn_at: datetime
) -> None:
    """Close what can never resolve: its rules are gone, or its series fell silent."""
    for incident in incidents:
        if not incident.is_open:
            continue
        is_forgotten = not incident.trouble and newest_turn_at - incident.until > _GIVE_UP_AFTER
        if is_forgotten or not set(incident.rules) & set(rules):
            incident.end(Status.CLOSED, incident.until)


def close_retired(incidents: list[Incident], is_retired: Callable[[str], bool]) -> None:
    for incident in incidents:
        if incident.is_open and incident.agent and is_retired(incident.agent):
            incident.end(Status.CLOSED, incident.until)


def open_trouble(incidents: list[Incident], trouble: Trouble, detail: str, now: datetime) -> None:
    earlier = [incident for incident in incidents if incident.trouble is trouble]
    # A recovery that nobody has heard of yet is taken back.
    if earlier and (earlier[-1].is_open or earlier[-1].told is Notified.OPENING):
        earlier[-1].reopen()
        earlier[-1].detail = detail
        return
    name = incident_id(trouble, now.isoformat(), len(earlier))
    incidents.append(
        Incident(id=name, opened_at=now, trouble=trouble, detail=detail, told=Notified.NOTHING)
    )


def end_trouble(incidents: list[Incident], trouble: Trouble, now: datetime) -> None:
    for incident in incidents:
        if incident.trouble is trouble and incident.is_open:
            incident.end(Status.RESOLVED, now)


def _owner(incidents: list[Incident], episode: Episode, ongoing: set[str]) -> Incident | None:
    """The incident that has the episode already, else one that it overlaps or carries on."""
    agents = [incident for incident in incidents if incident.agent == episode.key.agent]
    holding = [each for each in agents if any(_is_same(e, episode) for e in each.episodes)]
    overlapping = [each for each in agents if _overlap(each, episode)]
    paused = [
        each
        for each in agents
        if each.id in ongoing
        and episode.key in each.moves
        and each.until <= episode.first_at <= each.until + _LONGEST_PAUSE
    ]
    return next(reversed(holding or overlapping or paused), None)


def _overlap(one: Incident | Episode, other: Episode) -> bool:
    return one.first_at < other.until and other.first_at < one.until


def _is_same(one: Episode, other: Episode) -> bool:
    return one.key == other.key and _overlap(one, other)


def _is_relapse(incident: Incident, episode: Episode, judgement: Judgement) -> bool:
    if not incident.resolved_at:
        return False
    if episode.limit is not None and judgement.states.get(episode.key) is State.FIRING:
        return episode.until > incident.resolved_at
    # A day's bucket can confirm hours that have since recovered. That is no relapse.
    return episode.last_at >= max(incident.resolved_at, incident.until)


def _absorb(incident: Incident, episode: Episode) -> None:
    versions = [episode, *(each for each in incident.episodes if _is_same(each, episode))]
    whole = replace(
        episode,
        first_at=min(each.first_at for each in versions),
        last_at=max(each.last_at for each in versions),
        until=max(each.until for each in versions),
    )
    incident.episodes = [*(each for each in incident.episodes if each not in versions), whole]


def _calm_at(incident: Incident, judgement: Judgement, now: datetime) -> datetime | None:
    # A series that is no longer watched has no say.
    keys = incident.moves.keys() & judgement.states.keys()
    if not keys or incident.last_at > now:
        return None
    # Only calm ends an episode, so a later one shows that there was calm between.
    keys -= {each.key for each in judgement.episodes if each.first_at >= incident.until}
    if incident.is_of_silent_agent:
        # A long silence leaves no usual traffic to come back to. Being back is then enough.
        traffic = {key for key in keys if incident.moves[key].metric == "traffic"}
        keys -= {key for key in traffic if judgement.states[key] is State.TOO_LITTLE_DATA}
    if any(judgement.states[key] is not State.CALM for key in keys):
        return None
    calm = [at for key, at in judgement.calm_since.items() if key in keys]
    return min(now, max([incident.until, *calm]))
