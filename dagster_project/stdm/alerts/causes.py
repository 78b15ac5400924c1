"""Why a metric moved: the parts of the traffic that account for most of its change."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import get_args

from stdm.alerts.episode import Episode
from stdm.alerts.evidence import Evidence, Tally
from stdm.alerts.incident import Cause, CauseKind, Incident
from stdm.common import duck

_MOST_NAMED = 3
_LEAST_SHARE = 0.25
_LEAST_CHANGE = 0.05
# A topic with 80% of the traffic has 80% of any change, and explains nothing.
_LEAST_EXCESS_SHARE = 0.2
_NEW_BELOW = 0.1
_SAFE_IN_A_COMMAND = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)


def explain(con: duck.Connection, incident: Incident) -> list[str]:
    """Set the incident's causes and session count. Gives the sessions to look at.

    They are not kept with the incident, where `stdm forget` would have to find them.
    """
    causes: dict[tuple[str, str], Cause] = {}
    for cause in (cause for each in _evidence(con, incident) for cause in _causes(each)):
        causes.setdefault((cause.kind, cause.name), cause)
    incident.causes = sorted(causes.values(), key=_rank)[:_MOST_NAMED]
    sessions = affected(con, incident)
    incident.session_count = len(sessions) or None
    return list(islice(filter(_SAFE_IN_A_COMMAND.fullmatch, sessions), _MOST_NAMED))


def affected(con: duck.Connection, incident: Incident) -> dict[str, Episode]:
    """The incident's sessions, the worst first, each with the episode that it shows."""
    first = next(iter(incident.causes), None)
    evidence = _evidence(con, incident)
    evidence.sort(key=lambda each: first is None or each.episode.label != first.label)
    found: dict[str, Episode] = {}
    for each in evidence:
        for session in each.sessions(first):
            found.setdefault(session, each.episode)
    return found


def _evidence(con: duck.Connection, incident: Incident) -> list[Evidence]:
    """The share of an agent's error rate says more than that of one pattern, so it comes first."""
    episodes = sorted(incident.moves.values(), key=lambda each: each.key.scope is not None)
    return [Evidence(con, episode) for episode in episodes]


def _rank(cause: Cause) -> tuple[bool, int, float]:
    """Among those that explain most of the change, the most specific first."""
    return cause.share <= 0.5, get_args(CauseKind).index(cause.kind), -cause.share


def _causes(evidence: Evidence) -> Iterator[Cause]:
    episode, whole = evidence.episode, evidence.whole()
    if not whole.size or not whole.size_before:
        return
    for (kind, name), part in evidence.parts().items():
        if name == episode.key.scope:
            continue
        if episode.metric == "traffic":
            share = _share_of_traffic(kind, part, whole, episode.value, episode.usual)
        else:
            is_direct = (kind, episode.metric) == ("action", "ttfr") or (
                evidence.is_of_errors and kind in ("action", "error pattern")
            )
            share = _share_of_mean(kind, part, whole, is_direct=is_direct)
        if share >= _LEAST_SHARE:
            yield Cause(kind, name, min(share, 1), episode.label)


def _share_of_mean(kind: CauseKind, part: Tally, whole: Tally, *, is_direct: bool) -> float:
    """A direct part is measured by its own errors or duration, any other by its turns'."""
    change = whole.mean - whole.mean_before
    if abs(change) <= _LEAST_CHANGE * whole.mean_before:
        return 0
    weight, weight_before = part.size / whole.size, part.size_before / whole.size_before
    if is_direct and kind == "error pattern":
        return (weight - weight_before) / change
    if is_direct:
        return weight * (part.mean - part.mean_before) / change
    is_new = weight_before < _NEW_BELOW * weight
    share = weight * (part.mean - (whole.mean_before if is_new else part.mean_before)) / change
    # A model that serves most turns differs from the rest only by missing the welcome turns.
    can_stand_out = kind != "new version" and (kind != "model" or weight < 0.5)
    stands_out = can_stand_out and share - weight >= _LEAST_EXCESS_SHARE
    return share if is_new or stands_out else 0


def _share_of_traffic(
    kind: CauseKind, part: Tally, whole: Tally, value: float, usual: float
) -> float:
    if kind != "topic" or abs(value - usual) <= _LEAST_CHANGE * usual:
        return 0
    weight, weight_before = part.size / whole.size, part.size_before / whole.size_before
    share = (weight * value - weight_before * usual) / (value - usual)
    return share if share - weight_before >= _LEAST_EXCESS_SHARE else 0
