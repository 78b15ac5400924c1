"""A month's Flex Credits, live and test: used so far, projected, and against the budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean
from typing import Literal, NamedTuple

from stdm.common import duck
from stdm.common.wording import count
from stdm.metrics.query import Period, is_named, parse_period

CONFIDENCE = 0.9
_HISTORY_DAYS = 56
_LEVEL_WEEKS = 2
_LEAST_COSTED_SHARE = 0.95
# A weekday that usually has this many sessions has none by chance less than 1 time in 100.
_NEVER_EMPTY = 5

Verdict = Literal["over", "likely over", "at risk", "within", "unknown", "no budget"]


class Day(NamedTuple):
    credits: float = 0
    sessions: int = 0
    costed_sessions: int = 0
    """Those whose credits are known."""


class Usage(NamedTuple):
    """Traffic is None if it has sessions, and the credits of none of them are known."""

    live: float | None
    test: float | None
    cost_usd: float | None

    @property
    def total(self) -> float | None:
        return None if self.live is None or self.test is None else self.live + self.test

    def columns(self, period: str, outlook: str) -> dict[str, object]:
        """As `log_status` has them, for the boards."""
        return {
            "credit_period": period,
            "live_credits": self.live,
            "test_credits": self.test,
            "total_credits": self.total,
            "cost_usd": self.cost_usd,
            "credit_outlook": outlook,
        }


class Projection(NamedTuple):
    """Of the whole month, with a range that holds at CONFIDENCE."""

    credits: float
    low: float
    high: float
    missing_days: int = 0
    """Past days whose data is lacking, and which were projected too."""
    is_final: bool = False


@dataclass(frozen=True)
class Outlook:
    month: Period
    used: Usage
    projection: Projection | None
    budget: float | None

    @property
    def verdict(self) -> Verdict:
        if self.budget is None:
            return "no budget"
        if (self.used.live or 0) + (self.used.test or 0) > self.budget:
            return "over"
        if self.projection is None:
            return "unknown"
        if self.projection.low > self.budget:
            return "likely over"
        return "at risk" if self.projection.high > self.budget else "within"

    @property
    def summary(self) -> str:
        """The projection and the verdict, in words."""
        if (found := self.projection) is None:
            text = "The month's total is unknown: a projection needs two whole days of each weekday"
        elif found.is_final:
            text = "The month is complete"
        else:
            text = f"Projected: {found.credits:,.0f} ({CONFIDENCE:.0%} range {found.low:,.0f} to "
            text += f"{found.high:,.0f})"
            if found.missing_days:
                text += f", filling in {count(found.missing_days, 'past day')} short of data"
        against = {
            "over": "Over the budget of {:,.0f}.",
            "likely over": "Likely to exceed the budget of {:,.0f}.",
            "at risk": "May exceed the budget of {:,.0f}.",
            "within": "Within the budget of {:,.0f}.",
            "unknown": "The budget is {:,.0f}.",
            "no budget": "No budget is set.",
        }
        return f"{text}. {against[self.verdict].format(self.budget)}"

    @property
    def columns(self) -> dict[str, object]:
        return self.used.columns(f"{self.month[0]:%B %Y}", self.summary)


def outlook(
    con: duck.Connection, filling: date, budget: float | None, month: date | None = None
) -> Outlook:
    """Of all agents, in the month of `month` or else of `filling`, which is the data's last day."""
    period = parse_period(f"{month or filling:%Y-%m}")
    first_day = duck.scalar(con, "select min(metric_date) from agg_agent_daily") or filling
    last = min(filling, period[1])
    rows = con.execute(
        f"select metric_date, sum(credits), sum(sessions), sum(costed) "
        f"from ({_entries((last - timedelta(_HISTORY_DAYS), period[1]))}) group by 1"
    ).fetchall()
    days = {day: Day(*figures) for day, *figures in rows}
    return Outlook(period, usage(con, period), project(days, period, first_day, filling), budget)


def usage(con: duck.Connection, period: Period, agent: str | None = None) -> Usage:
    """Every charge of these days, also one that names no session."""
    whose = is_named("agent_name", agent) if agent else "true"
    rows = con.execute(f"""
        select is_test, sum(credits), sum(cost_usd), sum(sessions) > 0 and sum(costed) = 0
        from ({_entries(period)}) where {whose} group by 1
    """).fetchall()
    found = {is_test: None if lacks and not used else used for is_test, used, _, lacks in rows}
    cost = None if None in found.values() else round(sum(row[2] for row in rows), 6)
    return Usage(found.get(False, 0), found.get(True, 0), cost)


def _entries(period: Period) -> str:
    within = "metric_date between date '{}' and date '{}'".format(*period)
    return f"""
        select metric_date, agent_name, is_test, credits, cost_usd, 0 as sessions, 0 as costed
        from agg_action_daily where {within}
        union all
        select metric_date, agent_name, is_test, 0, 0, session_count, costed_session_count
        from agg_agent_daily where {within}
    """


def project(
    days: dict[date, Day], month: Period, first_day: date, filling: date
) -> Projection | None:
    """Each day that is not whole gets its weekday's usual credits, at the level of recent weeks.

    The data runs from `first_day` to `filling`, and either may be only a part of a day.
    """
    last = min(filling - timedelta(1), month[1])
    whole = _whole_days(days, _dates(max(first_day, last - timedelta(_HISTORY_DAYS - 1)), last))
    used = {day: days.get(day, Day()).credits for day in _dates(*month)}
    so_far, open_days = sum(used.values()), [day for day in used if day not in whole]
    if not open_days:
        return Projection(so_far, so_far, so_far, is_final=True)

    whole.pop(first_day, None)
    alike = [[whole[day] for day in whole if day.weekday() == weekday] for weekday in range(7)]
    if min(map(len, alike)) < 2:
        return None
    usual = [fmean(each) for each in alike]
    weeks: dict[int, list[tuple[float, float]]] = {}
    for day, credits in sorted(whole.items(), reverse=True):
        if usual[day.weekday()]:
            weeks.setdefault((last - day).days // 7, []).append((credits, usual[day.weekday()]))
    rest = [usual[day.weekday()] for day in open_days]
    fitted = _fit(list(weeks.values()), sum(rest), weeks_ahead=len(open_days) / 7)
    if fitted is None:
        return None
    level, margin = fitted
    total = so_far + sum(max(0, level * usual[day.weekday()] - used[day]) for day in open_days)
    missing = sum(day < filling for day in open_days)
    return Projection(total, max(so_far, total - margin), total + margin, missing)


def _dates(first: date, last: date) -> list[date]:
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _whole_days(days: dict[date, Day], dates: Sequence[date]) -> dict[date, float]:
    """The credits of each day that lacks no data. An empty day is whole if its weekday is quiet."""
    whole = {}
    for day in dates:
        credits, sessions, costed = days.get(day, Day())
        if sessions:
            is_whole = costed >= _LEAST_COSTED_SHARE * sessions
        else:
            alike = [days.get(each, Day()).sessions for each in dates if (each - day).days % 7 == 0]
            busy = [each for each in alike if each]
            is_whole = fmean(busy) < _NEVER_EMPTY if busy else len(alike) > 1
        if is_whole:
            whole[day] = credits
    return whole


def _fit(
    weeks: list[list[tuple[float, float]]], rest: float, weeks_ahead: float
) -> tuple[float, float] | None:
    """The level ahead, as a multiple of the usual, and the margin of `rest` usual credits.

    `weeks` has each day's credits and its weekday's usual, the newest week first.
    """
    # Imported here, since it is slow to load and most commands never need it.
    from scipy.special import stdtrit

    if not weeks:
        return 0, 0
    sizes = [sum(usual for _, usual in week) for week in weeks]
    levels = [sum(used for used, _ in week) / size for week, size in zip(weeks, sizes, strict=True)]
    weekdays = max(map(len, weeks))
    freedom = sum(map(len, weeks)) - len(weeks) - (weekdays - 1)
    if freedom < 1:
        return None
    # A day's variance is taken to grow with its mean, as a count's does.
    noise = (
        sum(
            (used - level * usual) ** 2 / usual
            for week, level in zip(weeks, levels, strict=True)
            for used, usual in week
        )
        / freedom
    )
    # How far the level moves in a week, beyond what that noise explains.
    moves = [
        (one - other) ** 2 - noise / one_size - noise / other_size
        for (one, one_size), (other, other_size) in pairwise(zip(levels, sizes, strict=True))
    ]
    drift = max(0, fmean(moves))
    recent = sum(sizes[:_LEVEL_WEEKS])
    level = sum(used for week in weeks[:_LEVEL_WEEKS] for used, _ in week) / recent
    of_noise = noise * rest * (1 + rest / recent)
    # From the middle of the latest weeks to the middle of those ahead.
    reach = (weeks_ahead + _LEVEL_WEEKS) / 2
    growth = _weekly_growth(levels, sizes, noise) * reach
    # The level may wander, and its growth may stop.
    of_change = rest**2 * (drift * reach + (growth / 2) ** 2)
    t = float(stdtrit(freedom, (1 + CONFIDENCE) / 2))
    return max(0, level + growth / 2), t * math.sqrt(of_noise + of_change)


def _weekly_growth(levels: list[float], sizes: list[float], noise: float) -> float:
    """The weighted slope of the levels, newest first, shrunk by as much as noise would explain."""
    middle = fmean(range(len(sizes)), sizes)
    weights = [size * (middle - age) for age, size in enumerate(sizes)]
    spread = sum(weight * (middle - age) for age, weight in enumerate(weights))
    slope = sum(weight * level for weight, level in zip(weights, levels, strict=True)) / spread
    return slope * max(0, 1 - noise / spread / slope**2) if slope else 0
