"""The metrics that can be watched, and the rules that a home has on."""

from dataclasses import dataclass

from stdm.alerts.detection.queries import Scope
from stdm.alerts.detection.series import Kind
from stdm.alerts.episode import NO_SESSIONS, Key
from stdm.alerts.names import nearest
from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.home.settings import Settings
from stdm.metrics import METRICS, Metric

DAY_BARS = {
    # Errors are the rarest events and matter most, so they get most of the allowance.
    "error_rate": 3.0,
    # One session on a slow topic brings several slow turns, which are not independent.
    "ttfr": 4.5,
    "escalation_rate": 3.7,
    "tokens": 3.7,
    "traffic": 3.7,
}
"""The score that a day needs. Lower than an hour's, because there are fewer to be wrong about."""
NEW_ERROR = "new_error"

_WATCHED = {
    "error_rate": "error_rate",
    "ttfr": "ttfr_p95_ms",
    "escalation_rate": "escalation_rate",
    "tokens": "tokens_per_turn",
    "traffic": "session_count",
    NO_SESSIONS: "session_count",
    NEW_ERROR: "failed_session_count",
}
_WATCHED_OF_AN_ACTION = {"error_rate": "action_error_rate", "ttfr": "action_duration_p95_ms"}


def watched_metric(name: str, *, is_of_action: bool = False) -> Metric:
    """The declared metric behind a name in the alerts' settings."""
    return METRICS[(_WATCHED | _WATCHED_OF_AN_ACTION if is_of_action else _WATCHED).get(name, name)]


@dataclass(frozen=True)
class Rule:
    name: str
    watches: str
    """A metric, by its name in the settings."""
    scope: Scope
    above: float | None = None
    below: float | None = None
    by_hour: bool = True
    peers: int = 1
    """How many rules share one allowance of false alerts."""

    @property
    def is_fixed(self) -> bool:
        return self.above is not None or self.below is not None

    @property
    def metric(self) -> Metric:
        return watched_metric(self.watches, is_of_action=bool(self.scope.action))

    @property
    def kind(self) -> Kind:
        if self.metric.percentile:
            return Kind.P95
        if self.metric.denominator is None:
            return Kind.COUNT
        return Kind.SHARE if self.metric.unit == "share" else Kind.MEAN

    def key(self, agent: str) -> Key:
        if self.scope.action:
            return Key(self.name, agent, "action", self.scope.action)
        return Key(self.name, agent, "topic" if self.scope.topic else None, self.scope.topic)

    def limit_passed_by(self, value: float) -> float | None:
        is_above = self.above is not None and (self.below is None or value > self.above)
        return self.above if is_above else self.below


def check_rules(home: Home) -> None:
    """What the settings cannot check, since they do not know the declared metrics."""
    known = {name for name, metric in METRICS.items() if metric.fact.has_traffic} | set(DAY_BARS)
    for own in home.settings.alerts.rules:
        start = f'{home.settings_file}: in the alert rule "{own.name}",'
        if own.metric not in known:
            hint = nearest(own.metric, known)
            raise UsageError(f"{start} `metric` {own.metric} is no metric of an agent.{hint}")
        if watched_metric(own.metric).unit == "share" and (own.above or own.below or 0) > 1:
            raise UsageError(f"{start} the limit is a share from 0 to 1: write 0.05 for 5%.")


def rules_of(settings: Settings) -> list[Rule]:
    alerts = settings.alerts
    defaults = [Rule(name, name, Scope()) for name in DAY_BARS if name not in alerts.off]
    peers = sum(own.above is None and own.below is None for own in alerts.rules)
    return defaults + [
        Rule(
            own.name,
            own.metric,
            Scope(own.agent, own.topic, own.action),
            own.above,
            own.below,
            by_hour=own.per != "day",
            peers=peers,
        )
        for own in alerts.rules
    ]
