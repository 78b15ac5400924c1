"""An incident: what people are told of, however many series it shows in."""

import dataclasses
import hashlib
from datetime import datetime, timedelta
from enum import StrEnum

import msgspec

from stdm.alerts.episode import NO_SESSIONS, Episode, Key


class Status(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"
    CLOSED = "closed"
    """Given up on, with no data that shows a recovery."""


class Notified(StrEnum):
    """How much of an incident people have heard."""

    HISTORY = "history"
    """It was old when it was found, so they never will."""
    NOTHING = "nothing"
    OPENING = "opening"
    ALL = "all"


class Trouble(StrEnum):
    """What can go wrong with the pipeline or the whole org. Each is a default rule."""

    STALE_DATA = "stale_data"
    MISSING_DATA = "missing_data"
    BLOCKED_RUN = "blocked_run"
    FAILED_RUN = "failed_run"
    CREDIT_BUDGET = "credit_budget"


class Cause(msgspec.Struct, frozen=True):
    kind: str
    """A dimension's name."""
    name: str
    share: float
    label: str
    """The metric whose change it has that share of."""
    is_mix: bool = False
    """Whether its share of the traffic moved, and not its own rate."""


class Incident(msgspec.Struct, kw_only=True):
    """An agent's overlapping episodes, or one trouble of the pipeline."""

    id: str
    opened_at: datetime
    agent: str | None = None
    episodes: list[Episode] = []
    trouble: Trouble | None = None
    detail: str = ""
    status: Status = Status.OPEN
    resolved_at: datetime | None = None
    causes: list[Cause] = []
    session_count: int | None = None
    told: Notified = Notified.HISTORY
    told_at: datetime | None = None

    @property
    def is_open(self) -> bool:
        return self.status is Status.OPEN

    @property
    def is_of_silent_agent(self) -> bool:
        return any(episode.metric == NO_SESSIONS for episode in self.episodes)

    @property
    def rules(self) -> list[str]:
        if self.trouble:
            return [self.trouble.value]
        return sorted({episode.key.rule for episode in self.episodes})

    @property
    def first_at(self) -> datetime:
        return min((episode.first_at for episode in self.episodes), default=self.opened_at)

    @property
    def last_at(self) -> datetime:
        """The start of its last hour."""
        return self.until - timedelta(hours=1) if self.episodes else self.opened_at

    @property
    def until(self) -> datetime:
        return max((episode.until for episode in self.episodes), default=self.opened_at)

    @property
    def moves(self) -> dict[Key, Episode]:
        """The longest episode of each series, widened so that all figures are of one span."""
        by_length = sorted(self.episodes, key=lambda episode: episode.until - episode.first_at)
        first_at, until = self.first_at, self.until
        longest = {
            e.key: dataclasses.replace(e, first_at=first_at, last_at=until - e.bucket, until=until)
            for e in by_length
        }
        return dict(sorted(longest.items(), key=lambda item: (item[0].rule, item[0].scope or "")))

    def end(self, status: Status, at: datetime) -> None:
        self.status, self.resolved_at = status, at

    def reopen(self) -> None:
        self.status, self.resolved_at = Status.OPEN, None
        if self.told is Notified.ALL:
            self.told = Notified.HISTORY


def incident_id(*parts: object) -> str:
    """Made from the facts, so that a run which repeats a killed one gives the same id."""
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:8]
