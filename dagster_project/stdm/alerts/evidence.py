"""What the marts say of an episode's turns, beside those of the two weeks before it."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from stdm.alerts.detection.rules import watched_metric
from stdm.alerts.episode import Episode
from stdm.alerts.incident import Cause, CauseKind
from stdm.common import duck

_BASELINE = timedelta(days=14)
_OF_ERRORS = ("error_rate", "new_error")

_ROWS = """
with
steps as (select * from fct_steps where {nearby} and step_type = 'ACTION_STEP'),
errors as (select * from fct_errors where {nearby} and {error_scope}),
turns as (
    select
        turn_id, session_id, topic, agent_version, {unit} as unit, ({value})::double as value,
        started_at >= {first_at} as is_during
    from fct_turns
    where {nearby} and started_at < {until} and {turn_scope} and ({value}) is not null
),
members as (
    select 'topic' as kind, topic as name, turns.*, value as own from turns
    union all
    select 'new version', agent_version, turns.*, value from turns
    union all
    select 'model', model, turns.*, value from turns join fct_llm_calls using (turn_id)
    union all
    select 'action', step_name, turns.*, {action_value} from turns join steps using (turn_id)
    union all
    select 'error pattern', error_pattern, turns.*, value from turns join errors using (turn_id)
)
"""
_TALLY = """
    count(*) filter (is_during), coalesce(avg(own) filter (is_during), 0),
    count(*) filter (not is_during), coalesce(avg(own) filter (not is_during), 0)
"""


class Tally(NamedTuple):
    """How many turns or sessions there were, and their mean, during the episode and before."""

    size: int
    mean: float
    size_before: int
    mean_before: float


@dataclass(frozen=True)
class Evidence:
    con: duck.Connection
    episode: Episode

    @property
    def is_of_errors(self) -> bool:
        return self.episode.metric in _OF_ERRORS

    def whole(self) -> Tally:
        units = "select distinct unit, is_during, value as own from turns"
        return Tally(*self._ask(f"select {_TALLY} from ({units})")[0])

    def parts(self) -> dict[tuple[CauseKind, str], Tally]:
        units = "select kind, name, unit, is_during, max(own) as own from members group by all"
        found = self._ask(f"select kind, name, {_TALLY} from ({units}) group by all order by all")
        return {(kind, name): Tally(*tally) for kind, name, *tally in found if name}

    def sessions(self, cause: Cause | None) -> list[str]:
        """Those that were affected. The worst of those with the cause come first."""
        episode = self.episode
        if episode.metric == "traffic" or episode.value < (episode.limit or 0):
            return []
        usual = "(select quantile_cont(value, 0.95) from turns where not is_during)"
        is_yes_or_no = self.is_of_errors or episode.unit == "share"
        floor = 0 if is_yes_or_no else episode.limit or f"coalesce({usual}, 0)"
        kind, name = map(duck.literal, (cause.kind, cause.name) if cause else ("", ""))
        caused = f"select turn_id from members where (kind, name) = ({kind}, {name}) and own > 0"
        found = self._ask(
            f"select session_id from turns where is_during and value > {floor} group by 1 "
            f"order by bool_or(turn_id in ({caused})) desc, max(value) desc, session_id"
        )
        return [session for (session,) in found if session]

    def _observed(self) -> tuple[str, str]:
        """What is counted, and its value for each turn."""
        if self.is_of_errors:
            is_known = f"({watched_metric('error_rate').observation()}) is not null"
            return (
                "turn_id",
                f"case when {is_known} then turn_id in (select turn_id from errors) end",
            )
        metric = watched_metric(self.episode.metric)
        if metric.fact.name == "turns":
            return "turn_id", metric.observation()
        own = "fct_sessions.session_id = fct_turns.session_id"
        return "session_id", f"select {metric.observation()} from fct_sessions where {own}"

    def _ask(self, query: str) -> list[tuple[Any, ...]]:
        episode, key = self.episode, self.episode.key
        unit, value = self._observed()
        start, end = episode.first_at - _BASELINE, episode.until + timedelta(hours=1)
        scope = duck.literal(key.scope)
        turn_scopes = {
            "topic": f"topic = {scope}",
            "action": f"turn_id in (select turn_id from steps where step_name = {scope})",
        }
        error_scopes = {"action": f"step_name = {scope}", "pattern": f"error_pattern = {scope}"}
        if self.is_of_errors:
            action_value = "(step_id in (select step_id from errors))::double"
        else:
            action_value = "steps.duration_ms" if episode.metric == "ttfr" else "value"
        rows = _ROWS.format(
            nearby=f"agent_name = {duck.literal(key.agent)} and not is_test "
            f"and started_at between {duck.timestamp(start)} and {duck.timestamp(end)}",
            first_at=duck.timestamp(episode.first_at),
            until=duck.timestamp(episode.until),
            turn_scope=turn_scopes.get(key.scope_kind or "", "true"),
            error_scope=error_scopes.get(key.scope_kind or "", "true"),
            unit=unit,
            value=value,
            action_value=action_value,
        )
        return self.con.execute(rows + query).fetchall()
