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
# A question whose steps have not arrived is not known to be healthy. Welcomes need have no steps,
# so they count as far as the questions' steps are in; with all in, this is the marts' own rate.
_KNOWN_TURNS = """(
    count(*) filter (where step_count > 0)
    + count(*) filter (where step_count = 0 and not is_user_turn)
    * coalesce(avg(case when is_user_turn then least(step_count, 1) * 1e0 end), 0)
)"""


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

    def _hour(self, moment: str) -> str:
        shift = f"interval '{self.zone_minutes}' minute"
        return f"date_trunc('hour', {moment} - {shift}) + {shift}"


def _from_facts(metric: str, scope: Scope) -> tuple[str, str]:
    match metric:
        case "error_rate" if scope.action:
            return "fct_steps", _error_rate("is_error", "count(*)")
        case "error_rate":
            return "fct_turns", _error_rate("error_count > 0", _KNOWN_TURNS)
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


def _error_rate(has_failed: str, tried: str) -> str:
    failed = f"count(*) filter (where {has_failed})"
    sessions = f"count(distinct case when {has_failed} then session_id end)"
    # One user who tries again and again is not many witnesses: a session weighs two at most.
    weight = f"least(1, coalesce(2e0 * nullif({sessions}, 0) / nullif({failed}, 0), 1))"
    return f"{failed} * 1e0 / nullif({tried}, 0), {tried} * {weight}"
