"""The metrics that can be watched, and the rules that a home has on."""

from dataclasses import dataclass

from stdm.alerts.detection.queries import Scope
from stdm.alerts.detection.series import Kind
from stdm.alerts.episode import Key, Unit
from stdm.settings import Settings


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    unit: Unit
    kind: Kind
    day_bar: float = 3.7
    """Lower than an hour's, because there are fewer days to be wrong about."""


METRICS = {
    metric.name: metric
    for metric in (
        # Errors are the rarest events and matter most, so they get most of the allowance.
        Metric("error_rate", "error rate", "share", Kind.SHARE, day_bar=3.0),
        # One session on a slow topic brings several slow turns, which are not independent.
        Metric("ttfr", "p95 TTFR", "ms", Kind.P95, day_bar=4.5),
        Metric("escalation_rate", "escalation rate", "share", Kind.SHARE),
        Metric("tokens", "tokens per turn", "count", Kind.MEAN),
        Metric("traffic", "sessions", "count", Kind.COUNT),
    )
}
NEW_ERROR = Metric("new_error", "sessions with a new error", "count", Kind.COUNT)


@dataclass(frozen=True)
class Rule:
    name: str
    metric: Metric
    scope: Scope
    above: float | None = None
    below: float | None = None
    by_hour: bool = True
    rivals: int = 1
    """How many rules share one allowance of false alerts."""

    @property
    def is_fixed(self) -> bool:
        return self.above is not None or self.below is not None

    @property
    def label(self) -> str:
        is_duration = self.scope.action and self.metric.name == "ttfr"
        return "p95 duration" if is_duration else self.metric.label

    def key(self, agent: str) -> Key:
        if self.scope.action:
            return Key(self.name, agent, "action", self.scope.action)
        return Key(self.name, agent, "topic" if self.scope.topic else None, self.scope.topic)

    def limit_passed_by(self, value: float) -> float | None:
        is_above = self.above is not None and (self.below is None or value > self.above)
        return self.above if is_above else self.below


def rules_of(settings: Settings) -> list[Rule]:
    alerts = settings.alerts
    defaults = [
        Rule(name, each, Scope()) for name, each in METRICS.items() if name not in alerts.off
    ]
    rivals = sum(own.above is None and own.below is None for own in alerts.rules)
    return defaults + [
        Rule(
            own.name,
            METRICS[own.metric],
            Scope(own.agent, own.topic, own.action),
            own.above,
            own.below,
            by_hour=own.per != "day",
            rivals=rivals,
        )
        for own in alerts.rules
    ]
