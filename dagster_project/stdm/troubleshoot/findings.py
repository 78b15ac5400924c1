"""The faults and errors that recur, ranked by the sessions that they affect."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from stdm.common import duck
from stdm.lake.store import Lake
from stdm.metrics import Period
from stdm.troubleshoot import error_text
from stdm.troubleshoot.findings_advice import ADVICE, ERROR_ADVICE

_WEEK = timedelta(days=7)
_STANDARD_ERRORS = 2
_EXAMPLE_COUNT = 3


@dataclass(frozen=True)
class Filters:
    agent: str | None = None
    version: str | None = None
    topic: str | None = None
    period: Period | None = None
    error: str | None = None
    includes_tests: bool = False


class Recurrence(NamedTuple):
    finding: str
    subject: str | None
    """The action, step, variable or topic; for an error, its pattern."""
    session_count: int
    last_week_session_count: int
    prior_week_session_count: int
    trend: str | None
    first_seen: date | None
    last_seen: date | None
    example_session_ids: list[str]
    """The latest first."""
    advice: str
    example_message: str | None
    """For an error, its whole message in the first of those sessions."""


def has_sessions(con: duck.Connection, filters: Filters) -> bool:
    return bool(duck.scalar(con, f"select 1 from ({_sessions(filters)}) limit 1"))


def recurring(con: duck.Connection, lake: Lake, filters: Filters) -> list[Recurrence]:
    errors = error_text.whole_errors(con, lake) if filters.error else "fct_errors"
    sessions = _sessions(filters)
    # The weeks end with the data, not with today, so that an old export has a trend too.
    end = duck.scalar(con, f"select max(day) from ({sessions})") or date(1970, 1, 1)
    weeks = [f"day > date '{last - _WEEK}' and day <= date '{last}'" for last in (end, end - _WEEK)]
    [totals] = con.execute(f"""
        select count(*) filter ({weeks[0]}), count(*) filter ({weeks[1]}) from ({sessions})
    """).fetchall()
    rows = con.execute(f"""
        with affected as (
            select
                finding, subject, session_id,
                min(day) as first_day,
                bool_or(is_in_period) as is_counted,
                bool_or(is_in_period and {weeks[0]}) as is_last_week,
                bool_or(is_in_period and {weeks[1]}) as is_prior_week,
                max(day) filter (is_in_period) as last_day
            from (select *, {_in_period(filters)} as is_in_period from ({_faults(filters, errors)}))
            group by finding, subject, session_id
        )
        select
            finding, subject,
            count(*) filter (is_counted) as session_count,
            count(*) filter (is_last_week), count(*) filter (is_prior_week),
            min(first_day), max(last_day),
            max((coalesce(last_day, date '1970-01-01'), session_id), {_EXAMPLE_COUNT})
                filter (is_counted)
        from affected
        group by finding, subject
        having session_count > 0
        order by session_count desc, finding, subject
    """).fetchall()
    cited = {latest[0][1] for name, *_, latest in rows if name == "error"}
    messages = _whole_messages(con, lake, filters, cited)
    found = []
    for name, subject, count, recent, prior, first, last, latest in rows:
        is_new = first is not None and first > end - _WEEK
        trend = _trend((recent, prior), totals, is_new)
        examples = [session_id for _, session_id in latest]
        advice = ADVICE.get(name, ERROR_ADVICE)
        message = messages.get((subject, examples[0])) if name == "error" else None
        numbers = count, recent, prior, trend, first, last
        found.append(Recurrence(name, subject, *numbers, examples, advice, message))
    return found


def _whole_messages(
    con: duck.Connection, lake: Lake, filters: Filters, sessions: set[str]
) -> dict[tuple[str, str], str]:
    """One for each pattern in each of the sessions."""
    among = f"session_id in (select unnest({duck.text_list(sessions)}))"
    rows = con.execute(f"""
        select error_pattern, session_id, min(whole_message)
        from {error_text.whole_errors(con, lake, among)} where {_is_sought(filters)} group by all
    """).fetchall()
    return {(pattern, session_id): message for pattern, session_id, message in rows}


def _trend(affected: tuple[int, int], totals: tuple[int, ...], is_new: bool) -> str | None:
    """Shares are compared, so that a busier week is not a worse one."""
    if not all(totals):
        return None
    if is_new:
        return "new"
    pooled = min(1, sum(affected) / sum(totals))
    noise = math.sqrt(pooled * (1 - pooled) * (1 / totals[0] + 1 / totals[1]))
    change = affected[0] / totals[0] - affected[1] / totals[1]
    if abs(change) <= _STANDARD_ERRORS * noise:
        return "steady"
    return "rising" if change > 0 else "falling"


def _sessions(filters: Filters) -> str:
    return f"""
        select session_date as day from fct_sessions
        where {_traffic(filters)} and {_in_period(filters)}"""


def _faults(filters: Filters, errors: str) -> str:
    wanted = f"session_id is not null and {_traffic(filters)}"
    if filters.topic:
        wanted += f" and lower(topic) = lower({duck.literal(filters.topic)})"
    is_sought, in_such_session = _is_sought(filters), "true"
    if filters.error:
        in_such_session = f"session_id in (select session_id from {errors} where {is_sought})"
    return f"""
        select finding, subject, session_id, finding_date as day
        from fct_findings where {wanted} and {in_such_session}
        union all
        select 'error', error_pattern, session_id, error_date
        from {errors} where {wanted} and ({is_sought})"""


def _is_sought(filters: Filters) -> str:
    return error_text.holds(filters.error) if filters.error else "true"


def _traffic(filters: Filters) -> str:
    named = {"agent_name": filters.agent, "agent_version": filters.version}
    conditions = [f"lower({c}) = lower({duck.literal(name)})" for c, name in named.items() if name]
    return " and ".join([*conditions, "true" if filters.includes_tests else "not is_test"])


def _in_period(filters: Filters) -> str:
    if filters.period is None:
        return "true"
    return "day between date '{}' and date '{}'".format(*filters.period)
