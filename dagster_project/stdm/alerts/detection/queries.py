"""The SQL behind each series: agent, bucket, value, size and, for a p95, four percentiles."""

from dataclasses import dataclass
from datetime import date

from stdm.alerts.episode import Key
from stdm.metrics import FACTS, METRICS, Fact, Filter, Metric
from stdm.metrics.dimensions import DIMENSIONS, Split

_RANKS = (50, 90, 95, 99)


@dataclass(frozen=True)
class Scope:
    agent: str | None = None
    topic: str | None = None
    action: str | None = None
    pattern: str | None = None

    @classmethod
    def of(cls, key: Key) -> "Scope":
        part: dict[str, str | None] = {key.scope_kind: key.scope} if key.scope_kind else {}
        return cls(key.agent, **part)

    def part(self, fact: Fact, where: Filter) -> str:
        """A condition for the rows of its topic, action or pattern, among those of `where`."""
        named = {"topic": self.topic, "action": self.action, "error pattern": self.pattern}
        near = Split(where, where)
        tests = [DIMENSIONS[kind].has(name, fact, near) for kind, name in named.items() if name]
        return " and ".join(tests) or "true"


@dataclass(frozen=True)
class Queries:
    first: date
    last: date
    zone_minutes: int
    """How many minutes past the UTC hour the reporting zone's hours begin."""

    def series(self, metric: Metric, scope: Scope, *, hourly: bool) -> str:
        bucket = self._hour(metric.fact.time) if hourly else metric.fact.date
        if metric.column == "error_rate":
            return self._error_rate(metric, scope, bucket)
        if "agent" in metric.aggregates and not (scope.topic or scope.action):
            return self._stored(metric, scope, hourly=hourly)
        size = metric.denominator.sql() if metric.denominator else "1"
        cells = ", ".join([metric.sql(), size, *(each.sql() for each in _percentiles(metric))])
        return f"select agent_name, {bucket}, {cells} {self.live(metric.fact, scope)} group by 1, 2"

    def patterns(self) -> str:
        """Sessions by the hour in which they first met each error pattern."""
        return f"""
            select agent_name, error_pattern, {self._hour("met_at")}, count(*)
            from (
                select agent_name, error_pattern, min(started_at) as met_at
                {self.live(FACTS["errors"], Scope())} and error_pattern is not null
                group by agent_name, error_pattern, session_id
            ) as meetings
            group by 1, 2, 3"""

    def live(self, fact: Fact, scope: Scope) -> str:
        """The `from` and `where` of a fact's live rows, in these dates and this scope."""
        where = Filter(scope.agent, period=(self.first, self.last))
        tests = [where.sql(fact), "agent_name is not null", scope.part(fact, where)]
        return f"from {fact.table} where {' and '.join(tests)}"

    def _stored(self, metric: Metric, scope: Scope, *, hourly: bool) -> str:
        """The aggregates have a whole agent's series ready."""
        table, bucket = ("hourly", "metric_hour") if hourly else ("daily", "metric_date")
        size = metric.denominator.column if metric.denominator else "1"
        cells = ", ".join([metric.column, size, *(each.column for each in _percentiles(metric))])
        rows = self.live(Fact("aggregate", f"agg_agent_{table}", "metric_date"), scope)
        return f"select agent_name, {bucket}, {cells} {rows}"

    def _error_rate(self, metric: Metric, scope: Scope, bucket: str) -> str:
        """Failures that crowd into one session are one user trying again.

        So they shrink the size, by Kish's design effect.
        """
        failed, known = metric.parts
        return f"""
            select
                agent_name, bucket, sum(failed) / nullif(sum(known), 0),
                sum(known) / greatest(sum(failed * failed) / greatest(sum(failed), 1) / 2, 1)
            from (
                select
                    agent_name, {bucket} as bucket,
                    case when {metric.observation()} > 0 then session_id end as failing_session,
                    {failed.sql()} as failed, {known.sql()} as known
                {self.live(metric.fact, scope)}
                group by 1, 2, 3
            )
            group by 1, 2"""

    def _hour(self, moment: str) -> str:
        shift = f"interval '{self.zone_minutes}' minute"
        return f"date_trunc('hour', {moment} - {shift}) + {shift}"


def _percentiles(metric: Metric) -> list[Metric]:
    """The shape of a percentile's distribution: its p50, p90, p95 and p99."""
    names = (metric.name.replace(f"_p{metric.rank}_", f"_p{rank}_") for rank in _RANKS)
    return [METRICS[name] for name in names if name in METRICS] if metric.percentile else []
