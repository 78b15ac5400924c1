"""The faults and errors that recur, ranked by the sessions that they affect."""

from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from stdm.common import duck
from stdm.lake.store import Lake
from stdm.metrics import FACTS, Fact, Filter
from stdm.metrics.query import is_named
from stdm.troubleshoot import error_text
from stdm.troubleshoot.trends import Traffic

ADVICE: dict[str, str] = {
    "topic_loop": "Find the two transitions that undo each other, and put a condition on one.",
    "topic_bouncing": "Make the topics' descriptions disjoint: say in each what the other is for.",
    "many_turns": "Read where the talk stalls. Ask for all inputs at once, or hand over sooner.",
    "repeated_action": "Store the result, and offer the action only while that variable is empty.",
    "missing_input": "Bind the input to a variable, and offer the action only once that is set.",
    "hidden_failure": "Have the action raise an error, or branch on its flag before replying.",
    "variable_cleared": "Check whether a transition or an empty action output resets it.",
    "variable_overwritten": "Two steps write it. Give one its own variable, or guard the second.",
    "unused_action": "Describe the action in the words that users use, or take it off the topic.",
    "withheld_action": "Compare its `available when` condition with the variables at that turn.",
    "router_answered": "Add a topic for such requests, and tell the router only to route.",
    "unanswered_turn": "Look at the turn's last step, and give that path a fallback reply.",
    "ungrounded_reply": "Put the facts in the prompt from an action, and allow 'I do not know'.",
    "low_adherence": "Cut instructions that conflict, and move hard rules from prose into logic.",
    "slow_step": "Check the flow, Apex or retriever behind it at that time, or the prompt's size.",
    "oversized_prompt": "Return fewer fields and passages from actions, and trim the instructions.",
    "knowledge_gap": "Write an article that answers it, or see why the retriever misses that one.",
}
"""What to try first, for each rule in `fct_findings`."""
_ERROR_ADVICE = "Open an example session, and run the failed step again with the input it shows."


_EXAMPLE_COUNT = 3


@dataclass(frozen=True)
class Scope:
    where: Filter
    topic: str | None = None
    error: str | None = None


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


def has_sessions(con: duck.Connection, where: Filter) -> bool:
    return bool(duck.scalar(con, f"select 1 from ({_sessions(where)}) limit 1"))


def recurring(con: duck.Connection, lake: Lake, scope: Scope) -> list[Recurrence]:
    errors = error_text.whole_errors(con, lake) if scope.error else "fct_errors"
    days = f"select day, count(*) from ({_sessions(scope.where)}) where day is not null"
    traffic = Traffic(dict(con.execute(f"{days} group by day").fetchall()))
    rows = con.execute(f"""
        with affected as (
            select
                finding, subject, session_id,
                min(day) as first_day,
                bool_or(is_in_period) as is_counted,
                max(day) filter (is_in_period) as last_day
            from ({_faults(scope, errors)})
            group by finding, subject, session_id
        )
        select
            finding, subject,
            count(*) filter (is_counted) as session_count,
            min(first_day),
            coalesce(histogram(last_day), map()),
            max((coalesce(last_day, date '1970-01-01'), session_id), {_EXAMPLE_COUNT})
                filter (is_counted)
        from affected
        group by finding, subject
        having session_count > 0
        order by session_count desc, finding, subject
    """).fetchall()
    cited = {latest[0][1] for name, *_, latest in rows if name == "error"}
    messages = _whole_messages(con, lake, scope, cited)
    found = []
    for name, subject, count, first, daily, latest in rows:
        trend, last = traffic.trend(daily, first), max(daily, default=None)
        examples = [session_id for _, session_id in latest]
        advice = ADVICE.get(name, _ERROR_ADVICE)
        message = messages.get((subject, examples[0])) if name == "error" else None
        numbers = count, *traffic.weeks(daily), trend, first, last
        found.append(Recurrence(name, subject, *numbers, examples, advice, message))
    return found


def _whole_messages(
    con: duck.Connection, lake: Lake, scope: Scope, sessions: set[str]
) -> dict[tuple[str, str], str]:
    """One for each pattern in each of the sessions."""
    among = f"session_id in (select unnest({duck.text_list(sessions)}))"
    rows = con.execute(f"""
        select error_pattern, session_id, min(whole_message)
        from {error_text.whole_errors(con, lake, among)} where {_is_sought(scope)} group by all
    """).fetchall()
    return {(pattern, session_id): message for pattern, session_id, message in rows}


def _sessions(where: Filter) -> str:
    return f"select session_date as day from fct_sessions where {where.sql(FACTS['sessions'])}"


def _faults(scope: Scope, errors: str) -> str:
    """Those before the period too, since they tell when a fault was first seen."""
    in_topic = is_named("topic", scope.topic) if scope.topic else "true"
    is_sought, in_such_session = _is_sought(scope), "true"
    if scope.error:
        in_such_session = f"session_id in (select session_id from {errors} where {is_sought})"

    def rows(fact: Fact, table: str) -> str:
        return f"""
            session_id, {fact.date} as day, {scope.where.sql(fact)} as is_in_period from {table}
            where session_id is not null and {in_topic}
                and {replace(scope.where, period=None).sql(fact)}"""

    return f"""
        select finding, subject, {rows(FACTS["findings"], "fct_findings")} and {in_such_session}
        union all
        select 'error', error_pattern, {rows(FACTS["errors"], errors)} and ({is_sought})"""


def _is_sought(scope: Scope) -> str:
    return error_text.holds(scope.error) if scope.error else "true"
