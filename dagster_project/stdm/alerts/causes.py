"""An incident's likely causes, which are its metrics' drivers, and the sessions that show them."""

import re
from collections.abc import Iterator
from itertools import islice

from stdm.alerts.episode import Episode
from stdm.alerts.evidence import Evidence
from stdm.alerts.incident import Cause, Incident
from stdm.common import duck
from stdm.metrics import dimensions
from stdm.metrics.breakdown import Breakdown
from stdm.metrics.dimensions import Dimension
from stdm.metrics.drivers import drivers, drivers_of_count

_MOST_NAMED = 3
_FALSE_CAUSE_CHANCE = 0.02
_SAFE_IN_A_COMMAND = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)


def explain(con: duck.Connection, incident: Incident) -> list[str]:
    """Set the incident's causes and session count. Gives the sessions to look at.

    They are not kept with the incident, where `stdm forget` would have to find them.
    """
    ranked = [each for found in evidence(con, incident) for each in enumerate(_causes(found))]
    causes: dict[tuple[str, str], Cause] = {}
    # Each metric's first cause comes before any metric's second.
    for _, cause in sorted(ranked, key=lambda each: each[0]):
        causes.setdefault((cause.kind, cause.name), cause)
    incident.causes = list(causes.values())[:_MOST_NAMED]
    sessions = affected(con, incident)
    incident.session_count = len(sessions) or None
    return list(islice(filter(_SAFE_IN_A_COMMAND.fullmatch, sessions), _MOST_NAMED))


def affected(con: duck.Connection, incident: Incident) -> dict[str, Episode]:
    """The incident's sessions, the worst first, each with the episode that it shows."""
    first = next(iter(incident.causes), None)
    dimension = first and dimension_of(con, first)
    found: dict[str, Episode] = {}
    for each in sorted(
        evidence(con, incident), key=lambda each: not first or each.episode.label != first.label
    ):
        for session in each.sessions((dimension, first.name) if first and dimension else None):
            found.setdefault(session, each.episode)
    return found


def dimension_of(con: duck.Connection, cause: Cause) -> Dimension | None:
    """None for a variable that is no longer published. Older homes say "new version"."""
    kind = cause.kind.removeprefix("new ")
    return next((each for each in dimensions.available(con) if each.name == kind), None)


def evidence(con: duck.Connection, incident: Incident) -> list[Evidence]:
    """The share of an agent's error rate says more than that of one pattern, so it comes first."""
    episodes = sorted(incident.moves.values(), key=lambda each: each.key.scope is not None)
    return [Evidence(con, episode) for episode in episodes]


def _causes(found: Evidence) -> Iterator[Cause]:
    # Only of traffic can a change in a total be shared out, and silence is in all of it.
    if not found.metric.denominator and found.episode.metric != "traffic":
        return
    episode, breakdown = found.episode, Breakdown.of(found.con, found.metric, found.split)
    by = [d for d in dimensions.available(found.con) if d != found.scope and d.name != "agent"]
    if not found.metric.denominator:
        counts = episode.usual, episode.value
        for part, share in drivers_of_count(breakdown, by, counts, _FALSE_CAUSE_CHANCE):
            yield Cause(part.dimension.name, str(part.name), min(share, 1), episode.label)
        return
    has_risen = episode.value > (episode.usual if episode.limit is None else episode.limit)
    for part, _, is_mix in drivers(breakdown, by, _FALSE_CAUSE_CHANCE):
        # A metric can be past a fixed limit and yet better than it was.
        if (part.whole.values.change > 0) == has_risen:
            share = min(part.share, 1)
            yield Cause(part.dimension.name, str(part.name), share, episode.label, is_mix)
