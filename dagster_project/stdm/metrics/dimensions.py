"""What a metric can be broken down by, and the two sets of rows that are compared."""

from dataclasses import dataclass, replace
from datetime import timedelta

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.metrics.declarations import FACTS
from stdm.metrics.model import Fact
from stdm.metrics.query import Filter

VARIABLE_PREFIX = "var_"
_OF_A_TURN = ("turns", "actions", "errors", "calls")
_LONGEST_SESSION = timedelta(days=3)
"""How far outside a period its sessions' other rows are looked for."""


@dataclass(frozen=True)
class Dimension:
    """A row has the values of its turn or session, so it can have several: two actions, say."""

    name: str
    column: str
    fact: str = "sessions"
    repeated_in: tuple[str, ...] = ()
    """The other facts that have its column."""
    is_optional: bool = False
    """Whether a row can truly have no value. Otherwise it is unknown."""

    def key(self, fact: Fact) -> str | None:
        """What joins the fact to the dimension's table. None if the fact has the column."""
        names = {fact.name, self.fact}
        if fact.name in (self.fact, *self.repeated_in):
            return None
        if not names.issubset(_OF_A_TURN):
            return "session_id"
        return "step_id" if names == {"actions", "errors"} else "turn_id"

    def values(self, fact: Fact, near: "Split | None") -> str:
        """A select of the `key` and the `name` of each value."""
        own = FACTS[self.fact]
        return (
            f"select {self.key(fact)} as key, {duck.identifier(self.column)} as name "
            f"from {own.table} where {near.nearby(own) if near else own.where}"
        )

    def has(self, value: str, fact: Fact, near: "Split | None" = None) -> str:
        """A condition for the fact's rows that have the value. It is never NULL."""
        wanted = duck.literal(value)
        if key := self.key(fact):
            found = f"{key} in (select key from ({self.values(fact, near)}) where name = {wanted})"
            return f"coalesce({found}, false)"
        return f"{duck.identifier(self.column)} is not distinct from {wanted}"


DIMENSIONS = {
    each.name: each
    for each in (
        Dimension("action", "step_name", "actions", is_optional=True),
        Dimension("error pattern", "error_pattern", "errors", is_optional=True),
        Dimension("version", "agent_version", repeated_in=_OF_A_TURN),
        Dimension("model", "model", "calls"),
        Dimension("intent", "intent", repeated_in=("moments",)),
        Dimension("topic", "topic", "turns", repeated_in=_OF_A_TURN),
        Dimension("channel", "channel", repeated_in=_OF_A_TURN),
        Dimension("agent", "agent_name", repeated_in=_OF_A_TURN),
    )
}
"""The more specific come first, and win a tie."""


def available(con: duck.Connection) -> list[Dimension]:
    """The declared dimensions that the warehouse has, then its published variables."""
    columns = duck.values(con, "describe fct_sessions")
    declared = [d for d in DIMENSIONS.values() if d.fact != "sessions" or d.column in columns]
    return declared + [Dimension(c, c) for c in columns if c.startswith(VARIABLE_PREFIX)]


def named(con: duck.Connection, typed: str) -> Dimension:
    """A dimension as a user types it. A variable needs no prefix."""
    known = available(con)
    wanted = typed.lower().replace("-", "_").replace(" ", "_")
    for spelling in (wanted, VARIABLE_PREFIX + wanted):
        for each in known:
            if each.name.lower().replace(" ", "_") == spelling:
                return each
    raise UsageError(
        f"There is no dimension {typed}. There are: {', '.join(each.name for each in known)}. "
        "A session variable is one once the settings publish it."
    )


@dataclass(frozen=True)
class Split:
    """Two sets of rows that share none."""

    before: Filter
    after: Filter
    within: tuple[tuple[Dimension, str], ...] = ()
    without: tuple[tuple[Dimension, str], ...] = ()

    def rows(self, fact: Fact) -> str:
        """The fact's rows on either side, with `is_after`."""
        before, after = self.before.sql(fact), self.after.sql(fact)
        tests = [
            f"({before}) or ({after})",
            *(dimension.has(value, fact, self) for dimension, value in self.within),
            *(f"not ({dimension.has(value, fact, self)})" for dimension, value in self.without),
        ]
        condition = " and ".join(f"({test})" for test in tests)
        return f"(select *, ({after}) is true as is_after from {fact.table} where {condition})"

    def nearby(self, fact: Fact) -> str:
        """A condition that takes in all rows of either side's sessions, and spares the rest."""
        return " or ".join(f"({_widened(side).sql(fact)})" for side in (self.before, self.after))


def _widened(side: Filter) -> Filter:
    period, span = side.period, side.span
    return replace(
        side,
        period=period and (period[0] - _LONGEST_SESSION, period[1] + _LONGEST_SESSION),
        span=span and (span[0] - _LONGEST_SESSION, span[1] + _LONGEST_SESSION),
    )
