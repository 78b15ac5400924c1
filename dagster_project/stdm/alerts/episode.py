"""What detection hands to the incidents: plain values, so that reading them imports no numpy."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

ScopeKind = Literal["topic", "action", "pattern"]
Unit = Literal["count", "share", "ms", "usd", "number"]
NO_SESSIONS = "no_sessions"


@dataclass(frozen=True)
class Key:
    """One watched series: a default or a user's rule, for one agent or a part of it."""

    rule: str
    agent: str
    scope_kind: ScopeKind | None = None
    scope: str | None = None


@dataclass(frozen=True)
class Figures:
    """A declared metric over an incident's span, and over an earlier one. None is unknown."""

    value: float | None
    usual: float | None
    is_total: bool = False


@dataclass(frozen=True)
class Episode:
    """A stretch in which a series was not as usual, or was past its fixed limit.

    `first_at` and `last_at` are the starts of its first and last bucket, and `until` is the end of
    the last. All are aware UTC. `value` and `usual` are the detector's, for a bucket on average.
    """

    key: Key
    metric: str
    label: str
    unit: Unit
    first_at: datetime
    last_at: datetime
    until: datetime
    value: float
    usual: float
    limit: float | None = None
    figures: Figures | None = None
    """What people are told. None until a run has measured them."""

    @property
    def bucket(self) -> timedelta:
        return self.until - self.last_at


@dataclass(frozen=True)
class Gap:
    """Whole hours that are missing from the data."""

    first_at: datetime
    until: datetime


class State(StrEnum):
    """Only CALM is recovery: it takes enough later data to show that the series is as usual."""

    FIRING = "firing"
    CALM = "calm"
    TOO_LITTLE_DATA = "too little data"
    NO_DATA = "no data"


@dataclass(frozen=True)
class Judgement:
    episodes: list[Episode] = field(default_factory=list)
    states: dict[Key, State] = field(default_factory=dict)
    calm_since: dict[Key, datetime] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
