"""A session's shape and numbers, from the marts. `texts` then adds what only the lake has."""

from datetime import timedelta

import msgspec

from stdm.common import duck
from stdm.home import Home
from stdm.lake import damage
from stdm.troubleshoot.error_text import whole_errors
from stdm.troubleshoot.findings import ADVICE
from stdm.troubleshoot.lookup import Lookup, Record
from stdm.troubleshoot.session import naming, ratings, texts
from stdm.troubleshoot.session.model import Call, Finding, Session, Step, Turn
from stdm.warehouse import reader

_DROPPED = "keep_text_days has dropped some or all of this session's text. Its numbers are whole."


def read(home: Home, name: str, *, with_prompts: bool = False) -> list[Session]:
    """The sessions that an id stands for."""
    with reader.marts(home) as con:
        lake = damage.open_to_read(home)
        return [
            _session(Lookup.of_sessions(con, lake, each), each, with_prompts)
            for each in naming.resolve(con, name)
        ]


def _session(lookup: Lookup, session_id: str, with_prompts: bool) -> Session:
    (row,) = _facts(lookup, "fct_sessions", session_id)
    session = msgspec.convert(row | {"has_prompts": with_prompts}, Session)
    rows = _facts(lookup, "fct_turns", session_id, order="turn_number")
    turns = {row["turn_id"]: msgspec.convert(row, Turn) for row in rows}
    outside = Turn()

    # A trace's steps may have no times, but their ids sort by position.
    order = "step_id" if session.source == "trace" else "started_at, ended_at, step_id"
    steps = _facts(lookup, "fct_steps", session_id, order=order)
    messages = _error_messages(lookup, session_id) if any(s["is_error"] for s in steps) else {}
    for row in steps:
        row["error_message"] = messages.get(row["step_id"])
        turns.get(row["turn_id"], outside).steps.append(msgspec.convert(row, Step))
    for row in _facts(lookup, "fct_llm_calls", session_id, "called_at", "called_at, request_id"):
        turns.get(row["turn_id"], outside).calls.append(msgspec.convert(row, Call))

    session.turns = [*turns.values(), outside]
    texts.add(lookup, session)
    retrievals = _facts(lookup, "fct_retrievals", session_id, order="retrieval_id")
    ratings.add_scores(lookup, session, retrievals)
    ratings.add_comments(lookup, session, steps)
    _add_findings(lookup.con, session)
    if outside == Turn():
        session.turns.pop()
    if lookup.has_dropped_text:
        session.notes.append(_DROPPED)
    return session


def _error_messages(lookup: Lookup, session_id: str) -> dict[str, str]:
    errors = whole_errors(lookup.con, lookup.lake, f"session_id = {duck.literal(session_id)}")
    return dict(lookup.con.execute(f"select step_id, whole_message from {errors}").fetchall())


def _facts(
    lookup: Lookup, fact: str, session_id: str, time: str = "started_at", order: str = "session_id"
) -> list[Record]:
    """The session's rows. A range of times lets DuckDB skip most of a table; an id does not."""
    periods = [f"{time} is null"]
    if lookup.days:
        first, end = lookup.days[0], lookup.days[-1] + timedelta(days=1)
        periods.append(f"{time} >= '{first}' and {time} < '{end}'")
    rows = " union all ".join(
        f"from {fact} where {period} and session_id = {duck.literal(session_id)}"
        for period in periods
    )
    return duck.records(lookup.con, f"from ({rows}) order by {order}")


def _add_findings(con: duck.Connection, session: Session) -> None:
    of_turn = {turn.turn_id: turn.findings for turn in session.turns if turn.turn_id}
    rows = con.execute(f"""
        select turn_id, finding, detail from fct_findings
        where session_id = {duck.literal(session.session_id)}
        order by finding, detail""")
    for turn_id, name, detail in rows.fetchall():
        of_turn.get(turn_id, session.findings).append(Finding(name, detail, ADVICE[name]))
