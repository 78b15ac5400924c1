"""The SQL behind each series: agent, bucket, value, size and, for a p95, four percentiles."""

from dataclasses import dataclass
from datetime import date

from stdm.duck import literal

_DATES = {
    "fct_sessions": "session_date",
    "fct_turns": "turn_date",
    "fct_steps": "step_date",
    "fct_errors": "error_date",
    "agg_agent_hourly": "metric_date",
    "agg_agent_daily": "metric_date",
}
_FROM_AGGREGATES = {
    "ttfr": "ttfr_p95_ms, answered_turn_count, ttfr_p50_ms, ttfr_p90_ms, ttfr_p95_ms, ttfr_p99_ms",
    "escalation_rate": "escalation_rate, engaged_session_count",
    "traffic": "session_count, 1",
}


@dataclass(frozen=True)
class Scope:
    agent: str | None = None
    topic: str | None = None
    action: str | None = None


@dataclass(frozen=True)
class Queries:
    first: date
    last: date
    zone_minutes: int
    """How many minutes past the UTC hour the reporting zone's hours begin."""

    def series(self, metric: str, scope: Scope, *, hourly: bool) -> str:
        if metric in _FROM_AGGREGATES and not (scope.topic or scope.action):
            table = "agg_agent_hourly" if hourly else "agg_agent_daily"
            bucket = "metric_hour" if hourly else "metric_date"
            return (
                f"select agent_name, {bucket}, {_FROM_AGGREGATES[metric]} {self.live(table, scope)}"
            )
        if metric == "error_rate":
            return self._error_rate(scope, hourly=hourly)
        table, measures = _from_facts(metric, scope)
        bucket = self._hour("started_at") if hourly else _DATES[table]
        return f"select agent_name, {bucket}, {measures} {self.live(table, scope)} group by 1, 2"

    def patterns(self) -> str:
        """Sessions by the hour in which they first met each error pattern."""
        return f"""
            select agent_name, error_pattern, {self._hour("met_at")}, count(*)
            from (
                select agent_name, error_pattern, min(started_at) as met_at
                {self.live("fct_errors", Scope())} and error_pattern is not null
                group by agent_name, error_pattern, session_id
            ) as meetings
            group by 1, 2, 3"""

    def live(self, table: str, scope: Scope) -> str:
        """The `from` and `where` of a table's live rows, in these dates and this scope."""
        tests = [
            "not is_test and agent_name is not null",
            f"{_DATES[table]} between date '{self.first}' and date '{self.last}'",
        ]
        if scope.agent:
            tests.append(f"agent_name = {literal(scope.agent)}")
        if scope.action and table != "fct_steps":
            key = "session_id" if table == "fct_sessions" else "turn_id"
            tests.append(f"{key} in (select {key} {self.live('fct_steps', scope)})")
        elif scope.topic and table == "fct_sessions":
            tests.append(f"session_id in (select session_id {self.live('fct_turns', scope)})")
        elif scope.topic:
            tests.append(f"topic = {literal(scope.topic)}")
        if scope.action and table == "fct_steps":
            tests.append(f"step_type = 'ACTION_STEP' and step_name = {literal(scope.action)}")
        return f"from {table} where {' and '.join(tests)}"

    def _error_rate(self, scope: Scope, *, hourly: bool) -> str:
        """With every step in, this is the marts' own rate.

        A question whose steps have not arrived is not known to be healthy. A welcome need have no
        steps, so welcomes count as far as the questions' steps are in. Failures that crowd into
        one session are one user trying again, and shrink the size by Kish's design effect.
        """
        table, has_failed, is_asked, has_steps = (
            ("fct_steps", "is_error", "true", "true")
            if scope.action
            else ("fct_turns", "error_count > 0", "is_user_turn", "step_count > 0")
        )
        return f"""
            with counts as (
                select
                    agent_name,
                    {self._hour("started_at") if hourly else _DATES[table]} as bucket,
                    case when {has_failed} then session_id end as failing_session,
                    count(*) filter (where {has_failed}) * 1e0 as failed,
                    count(*) filter (where {has_steps}) as stepped,
                    count(*) filter (where not {has_steps} and not {is_asked}) as welcomes,
                    count(*) filter (where {is_asked}) as asked,
                    count(*) filter (where {is_asked} and {has_steps}) * 1e0 as arrived
                {self.live(table, scope)}
                group by 1, 2, 3
            ),
            totals as (
                select
                    agent_name, bucket, sum(failed) as failed,
                    sum(stepped) + sum(welcomes) * sum(arrived) / greatest(sum(asked), 1) as known,
                    sum(failed * failed) / greatest(sum(failed), 1) as crowding
                from counts
                group by 1, 2
            )
            select agent_name, bucket, failed / nullif(known, 0), known / greatest(crowding / 2, 1)
            from totals"""

    def _hour(self, moment: str) -> str:
        shift = f"interval '{self.zone_minutes}' minute"
        return f"date_trunc('hour', {moment} - {shift}) + {shift}"


def _from_facts(metric: str, scope: Scope) -> tuple[str, str]:
    match metric:
        case "ttfr":
            table, ms = ("fct_steps", "duration_ms") if scope.action else ("fct_turns", "ttfr_ms")
            # The one function here that is DuckDB's own.
            ranks = [f"quantile_cont({ms}, {rank})" for rank in (0.5, 0.9, 0.95, 0.99)]
            return table, ", ".join([ranks[2], f"count({ms})", *ranks])
        case "tokens":
            return "fct_turns", "avg(nullif(total_tokens, 0)), count(nullif(total_tokens, 0))"
        case "escalation_rate":
            engaged = "count(*) filter (where is_engaged)"
            escalated = "count(*) filter (where is_escalated)"
            return "fct_sessions", f"{escalated} * 1e0 / nullif({engaged}, 0), {engaged}"
        case _:
            return "fct_sessions", "count(*), 1"
