"""Runs every rule over the marts, and states what it found in the incidents' terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from stdm.alerts.detection import detector, new_errors
from stdm.alerts.detection.baseline import HISTORY_DAYS
from stdm.alerts.detection.detector import Verdict
from stdm.alerts.detection.marts import Marts
from stdm.alerts.detection.queries import Scope
from stdm.alerts.detection.rules import DAY_BARS, NEW_ERROR, Rule, rules_of
from stdm.alerts.detection.series import Floats, Series, instant
from stdm.alerts.detection.spans import LEAST_CALM_SIZE, Span, join
from stdm.alerts.episode import Episode, Judgement, Key, State
from stdm.common import duck
from stdm.home.settings import Settings

_LEAD_DAYS = 14
"""Judged before `since`, to find where an episode began. By then a shift has become normal."""


@dataclass(frozen=True)
class _Finding:
    key: Key
    rule: Rule
    series: Series
    verdict: Verdict
    sessions: Floats | None = None
    """For a new error, which is told as a total and not as a level."""


def judge(con: duck.Connection, settings: Settings, as_of: datetime, since: datetime) -> Judgement:
    """The episodes that reach into `since` to `as_of`, and each series' state at `as_of`."""
    zone = ZoneInfo(settings.time_zone)
    first_day = min(since, as_of).astimezone(zone).toordinal() - _LEAD_DAYS
    marts = Marts(con, zone, date.fromordinal(first_day - HISTORY_DAYS), as_of)
    findings = [found for rule in rules_of(settings) for found in _apply(rule, marts, first_day)]
    if NEW_ERROR not in settings.alerts.off:
        findings += _new_errors(marts, first_day)

    judgement = Judgement(gaps=marts.gaps)
    for found in findings:
        spans = join(found.verdict.marks)
        episodes = [_episode(found, span) for span in spans]
        judgement.episodes.extend(each for each in episodes if each.until > since)
        state = judgement.states[found.key] = _state(found, spans, int(marts.days.start[-1]))
        if state is State.CALM:
            first_judged = found.series.buckets.start[found.verdict.marks.size > 0][0]
            judgement.calm_since[found.key] = episodes[-1].until if spans else instant(first_judged)
    judgement.episodes.sort(key=lambda each: (each.first_at, each.key.agent, each.key.rule))
    return judgement


def _apply(rule: Rule, marts: Marts, first_day: int) -> Iterator[_Finding]:
    agents = marts.watch(rule)
    if rule.is_fixed:
        for agent, each in agents.items():
            series = each.hours if rule.by_hour else each.days
            verdict = detector.check(series, rule.above, rule.below)
            yield _Finding(rule.key(agent), rule, series, verdict)
    elif agents:
        found = detector.detect(
            agents, first_day, DAY_BARS[rule.watches], rule.peers, by_hour=rule.by_hour
        )
        for agent, verdict in found.items():
            yield _Finding(rule.key(agent), rule, agents[agent].hours, verdict)


def _new_errors(marts: Marts, first_day: int) -> Iterator[_Finding]:
    rule = Rule(NEW_ERROR, NEW_ERROR, Scope())
    agents = marts.watch(Rule(NEW_ERROR, "error_rate", Scope()))
    for (agent, pattern), sessions in sorted(marts.patterns().items()):
        if agent in agents:
            turns = agents[agent].hours
            if verdict := new_errors.check(sessions, turns, first_day):
                key = Key(rule.name, agent, "pattern", pattern)
                yield _Finding(key, rule, turns, verdict, sessions)


def _episode(found: _Finding, span: Span) -> Episode:
    series, rule, buckets = found.series, found.rule, found.series.buckets
    rows = series.with_data(span.rows)
    if found.sessions is not None:
        value, usual = float(found.sessions[span.rows].sum()), 0.0
    else:
        bad = rows[found.verdict.marks.holds[rows]]
        value = float(np.average(series.value[bad], weights=series.size[bad]))
        usual = float(np.average(found.verdict.usual[bad], weights=series.size[bad]))
    limit = rule.limit_passed_by(value)
    return Episode(
        key=found.key,
        metric=rule.watches,
        label="sessions with a new error" if rule.watches == NEW_ERROR else rule.metric.label,
        unit=rule.metric.unit,
        first_at=instant(buckets.start[span.first]),
        last_at=instant(buckets.start[span.last]),
        until=instant(buckets.end[span.last]),
        value=value,
        usual=value if np.isnan(usual) else usual,
        limit=limit,
    )


def _state(found: _Finding, spans: list[Span], yesterday: int) -> State:
    is_recent = found.series.buckets.start >= yesterday
    if not found.series.size[is_recent].any():
        return State.NO_DATA
    size = found.verdict.marks.size
    if not size[is_recent].any():
        return State.TOO_LITTLE_DATA
    if spans:
        return spans[-1].state
    is_enough = found.rule.is_fixed or size.sum() >= LEAST_CALM_SIZE
    return State.CALM if is_enough else State.TOO_LITTLE_DATA
