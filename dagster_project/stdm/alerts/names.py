"""Names in the alerts' settings that match nothing, so that their rule could never fire."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cache

from stdm.common import duck
from stdm.common.wording import inert
from stdm.home.settings import Alerts

_NAMES = {
    "agent": "select distinct agent_name from agg_agent_daily",
    "topic": "select distinct topic from agg_topic_daily",
    "action": "select distinct action_name from agg_action_daily",
}


def unmatched(con: duck.Connection, alerts: Alerts) -> Iterator[tuple[str, str]]:
    """Each rule's name, or "retired", and what is wrong. It may only be ahead of its traffic."""

    @cache
    def known(kind: str) -> set[str]:
        return set(filter(None, duck.values(con, _NAMES[kind])))

    def lacks(kind: str, name: str) -> bool:
        if kind == "agent":
            return name.lower() not in map(str.lower, known(kind))
        return name not in known(kind)

    for rule in alerts.rules:
        for kind, name in (("agent", rule.agent), ("topic", rule.topic), ("action", rule.action)):
            if name and lacks(kind, name):
                cause = f"no {kind} in the data is named {name}.{nearest(name, known(kind))}"
                yield rule.name, f'The alert rule "{rule.name}" cannot fire: {cause}'
    for name in alerts.retired:
        if lacks("agent", name):
            hint = nearest(name, known("agent"))
            yield "retired", f"`retired` has {name}, but no agent in the data is named so.{hint}"


def nearest(name: str, known: Collection[str]) -> str:
    """A sentence to append, or nothing if no name is known."""
    by_lower = {each.lower(): each for each in sorted(known)}
    found = get_close_matches(name.lower(), by_lower, n=1, cutoff=0)
    return f" The nearest is {inert(by_lower[found[0]])}." if found else ""
