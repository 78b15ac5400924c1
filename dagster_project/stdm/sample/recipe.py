"""What to generate: how much traffic, until when, and what goes wrong in it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from stdm.sample.org import AGENTS, Agent


@dataclass(frozen=True)
class Incident:
    """One agent's action fails or slows down, for calls from `start` until just before `end`."""

    agent: str
    action: str
    start: datetime
    end: datetime
    failure_rate: float = 0.0
    """The share of calls that it fails, all with one error pattern."""
    slowdown: float = 1.0
    """How many times as long a call takes."""

    def __post_init__(self) -> None:
        _require_aware(self.start, self.end)
        known = {action.name for topic in _agent(self.agent).topics for action in topic.actions}
        if self.action not in known:
            choices = ", ".join(sorted(known))
            raise ValueError(f"{self.agent} has no action {self.action}. It has: {choices}.")


@dataclass(frozen=True)
class Release:
    """An agent's next version goes live, and its topics get a new planner suffix."""

    agent: str
    at: datetime

    def __post_init__(self) -> None:
        _require_aware(self.at)
        _agent(self.agent)


@dataclass(frozen=True)
class Shift:
    """In sessions from `start` on, one value of a dimension fares worse, or gets more traffic."""

    dimension: Literal[
        "topic",
        "action",
        "intent",
        "channel",
        "version",
        "model",
        "error pattern",
        "customer_tier",
        "everything",
    ]
    value: str
    """An error pattern's is the message, which any action can then fail with."""
    start: datetime
    agent: str | None = None
    traffic: float = 0.0
    """The share of sessions that are given the value, where their agent can have it."""
    escalation_rate: float = 0.0
    """The share of its sessions that are handed to a person, besides those that would be."""
    failure_rate: float = 0.0
    """The share of its action calls that fail."""
    slowdown: float = 1.0
    """How many times as long its steps take."""

    def __post_init__(self) -> None:
        _require_aware(self.start)
        if self.agent:
            _agent(self.agent)


@dataclass(frozen=True)
class Recipe:
    """An org as it is exported at `end`.

    `days` and `end` only frame the view: two recipes that differ in nothing else show the same
    conversations where they overlap, so one can serve as a later export of the other.
    """

    sessions_per_day: int
    """The mean over a week. Weekdays have more, weekends fewer, and each day varies by chance."""
    days: int
    end: datetime
    """No row is later. A turn that is still running then is left out whole."""
    seed: int = 0
    prompt_bytes: int = 12_000
    """The usual length of a reasoning step's prompt. It changes text and nothing else."""
    incidents: tuple[Incident, ...] = ()
    releases: tuple[Release, ...] = ()
    with_audit: bool = False
    """Adds the audit, usage and score tables, and changes no row of the other five."""
    fault_rate: float = 0.0
    """The share of sessions that act out one `Fault`. It changes no row of the others."""
    recall_at: datetime | None = None
    """From then on, half of those who want advice ask about a recall, which is a new intent."""
    shifts: tuple[Shift, ...] = ()

    def __post_init__(self) -> None:
        _require_aware(self.end)
        if min(self.sessions_per_day, self.days, self.prompt_bytes) < 0:
            raise ValueError("sessions_per_day, days and prompt_bytes cannot be negative.")
        if not 0 <= self.fault_rate <= 1:
            raise ValueError("fault_rate is a share, from 0 to 1.")

    @property
    def start(self) -> datetime:
        return self.end.astimezone(UTC) - timedelta(days=self.days)


def demo_recipe(now: datetime) -> Recipe:
    """Thirty days until `now`, with a release half-way.

    The last week has an outage, a slowdown, a recall, and a topic that is escalated far more.
    """

    def ago(days: float) -> datetime:
        return now - timedelta(days=days)

    return Recipe(
        sessions_per_day=200,
        days=30,
        end=now,
        prompt_bytes=1_200,
        incidents=(
            Incident("Service_Agent", "Look_Up_Order", ago(6.9), ago(5.6), failure_rate=0.8),
            Incident("Service_Agent", "Track_Shipment", ago(3.6), ago(1.2), slowdown=30),
        ),
        releases=(Release("Service_Agent", ago(15)),),
        with_audit=True,
        fault_rate=0.03,
        recall_at=ago(5),
        shifts=(Shift("topic", "Account_Access", ago(7), escalation_rate=0.6),),
    )


def _agent(name: str) -> Agent:
    if name not in AGENTS:
        raise ValueError(f"There is no agent {name}. There are: {', '.join(AGENTS)}.")
    return AGENTS[name]


def _require_aware(*times: datetime) -> None:
    for time in times:
        if time.utcoffset() is None:
            raise ValueError(f"{time} has no time zone. Give it one, such as UTC.")


SMALL_RECIPE = Recipe(
    sessions_per_day=12,
    days=3,
    end=datetime(2026, 10, 8, tzinfo=UTC),
    seed=6,
    prompt_bytes=200,
    releases=(Release("Service_Agent", datetime(2026, 10, 6, 12, tzinfo=UTC)),),
    with_audit=True,
)
"""The org in `data/sample/`."""
