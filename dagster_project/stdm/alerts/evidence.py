"""An episode's rows in the marts, beside those of the two weeks before it."""

from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from stdm.alerts.detection.rules import NEW_ERROR, watched_metric
from stdm.alerts.episode import Episode
from stdm.common import duck
from stdm.metrics import Filter, Metric
from stdm.metrics.dimensions import DIMENSIONS, Dimension, Split

BASELINE = timedelta(days=14)
_DIMENSION_OF_SCOPE = {"topic": "topic", "action": "action", "pattern": "error pattern"}


@dataclass(frozen=True)
class Evidence:
    con: duck.Connection
    episode: Episode

    @property
    def scope(self) -> Dimension | None:
        kind = self.episode.key.scope_kind
        return kind and DIMENSIONS[_DIMENSION_OF_SCOPE[kind]]

    @property
    def split(self) -> Split:
        episode, key = self.episode, self.episode.key
        before = Filter(key.agent, span=(episode.first_at - BASELINE, episode.first_at))
        during = Filter(key.agent, span=(episode.first_at, episode.until))
        if self.scope and episode.metric != NEW_ERROR:
            return Split(before, during, within=((self.scope, str(key.scope)),))
        return Split(before, during)

    @property
    def metric(self) -> Metric:
        """For a new error, the share of turns that have it."""
        key = self.episode.key
        if self.episode.metric != NEW_ERROR:
            return watched_metric(self.episode.metric, is_of_action=key.scope_kind == "action")
        rate = watched_metric("error_rate")
        has_it = DIMENSIONS["error pattern"].has(str(key.scope), rate.fact, self.split)
        return replace(rate, numerator=replace(rate.parts[0], count=has_it))

    def sessions(self, cause: tuple[Dimension, str] | None) -> list[str]:
        """Those that were affected. The worst of those with the cause come first."""
        episode, metric, split = self.episode, self.metric, self.split
        if (
            not metric.denominator
            or metric.better == "higher"
            or episode.value < (episode.limit or 0)
        ):
            return []
        usual = "(select quantile_cont(value, 0.95) from observed where not is_after)"
        floor = 0 if metric.unit == "share" else episode.limit or f"coalesce({usual}, 0)"
        has_cause = cause[0].has(cause[1], metric.fact, split) if cause else "false"
        return duck.values(
            self.con,
            f"""
            with observed as (
                select
                    session_id, is_after, {has_cause} as has_cause,
                    ({metric.observation()})::double as value
                from {split.rows(metric.fact)}
            )
            select session_id from observed
            where is_after and value > {floor} and session_id is not null
            group by 1 order by bool_or(has_cause) desc, max(value) desc, session_id""",
        )
