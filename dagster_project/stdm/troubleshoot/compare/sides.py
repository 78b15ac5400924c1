"""Which sessions are on each side of a comparison."""

import re
from dataclasses import dataclass, replace

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.metrics import FACTS, Filter, Period
from stdm.metrics.dimensions import Split
from stdm.metrics.query import parse_period


@dataclass(frozen=True)
class Sides:
    before: str | Period
    after: str | Period
    agent: str | None
    is_test: bool | None = False
    """None is both kinds of traffic."""
    version: str | None = None
    """Narrows two periods."""
    channel: str | None = None

    @property
    def filters(self) -> tuple[Filter, Filter]:
        both = Filter(self.agent, self.version, self.channel, is_test=self.is_test)
        before, after = (
            replace(both, version=side) if isinstance(side, str) else replace(both, period=side)
            for side in (self.before, self.after)
        )
        return before, after

    @property
    def labels(self) -> tuple[str, str]:
        before, after = (
            s if isinstance(s, str) else f"{s[0]}..{s[1]}" for s in (self.before, self.after)
        )
        return before, after

    @property
    def split(self) -> Split:
        return Split(*self.filters)

    @property
    def are_versions(self) -> bool:
        return isinstance(self.before, str)


def choose(
    con: duck.Connection, names: tuple[str, str] | None, agent: str | None, is_test: bool | None
) -> Sides:
    """Sides from what a user typed. With no names, the agent's last two versions."""
    agent = _known_agent(con, agent) if agent else None
    periods = [parse_period(n) if re.match(r"\d{4}-\d\d", n) else None for n in names or ()]
    if periods and periods[0] and periods[1]:
        if periods[0][0] <= periods[1][1] and periods[1][0] <= periods[0][1]:
            raise UsageError("The two periods overlap, so they would share sessions.")
        return Sides(periods[0], periods[1], agent, is_test)
    if any(periods) or (names and names[0] == names[1]):
        raise UsageError(
            "Give two different versions, or two periods such as 2026-11-01..2026-11-07."
        )

    traffic = Filter(is_test=is_test).sql(FACTS["sessions"])
    versions: dict[str, list[str]] = dict(
        con.sql(f"""
            select agent_name, list(agent_version order by first_seen) from (
                select agent_name, agent_version, min(started_at) as first_seen from fct_sessions
                where {traffic} and agent_name is not null and agent_version is not null
                group by agent_name, agent_version
            ) group by agent_name order by agent_name""").fetchall()
    )
    fitting = [
        name
        for name, known in versions.items()
        if agent in (None, name) and (set(names) <= set(known) if names else len(known) > 1)
    ]
    if len(fitting) != 1:
        listed = "; ".join(f"{name} has {', '.join(known)}" for name, known in versions.items())
        problem = (
            "Name one agent with --agent" if fitting else "Found no agent with two such versions"
        )
        raise UsageError(f"{problem}. {listed or 'There is no live traffic: try --test'}.")
    before, after = names or versions[fitting[0]][-2:]
    return Sides(before, after, fitting[0], is_test)


def _known_agent(con: duck.Connection, typed: str) -> str:
    """The agent's own spelling. A wrong name would otherwise compare nothing with nothing."""
    names = duck.values(
        con, "select distinct agent_name from fct_sessions where agent_name is not null"
    )
    found = [name for name in names if name.lower() == typed.lower()]
    if not found:
        raise UsageError(f"There is no agent {typed}. There are: {', '.join(sorted(names))}.")
    return typed if typed in found else str(found[0])
