"""What was thought of a session: Salesforce's scores with their reasons, and users' comments."""

from datetime import timedelta

import msgspec

from stdm.common import duck
from stdm.troubleshoot.lookup import Lookup, Record
from stdm.troubleshoot.session.model import Score, Session, Turn

_OF_RETRIEVAL = ("context_precision", "answer_relevance", "faithfulness")


def add_scores(lookup: Lookup, session: Session, retrievals: list[Record]) -> None:
    is_own = f"session_id = {duck.literal(session.session_id)}"
    rows = duck.records(
        lookup.con,
        f"""
        select scores.*, moments.started_at as moment_started_at
        from (from fct_scores where {is_own}) as scores
        left join (from fct_moments where {is_own}) as moments using (moment_id)
        order by is_custom, scorer, moment_number, score_id""",
    )
    ids = [row["score_id"] for row in rows]
    columns = ["association_id", "value", "reason"]
    found = lookup.rows("tag_associations", columns, association_id=ids) if ids else []
    texts = {row["association_id"]: row for row in found}
    for row in rows:
        score = msgspec.convert(row, Score)
        if text := texts.get(row["score_id"]):
            score.reason = text["reason"]
            score.text = text["value"] if score.score is None and score.label is None else None
        _scored(session, row).scores.append(score)
    for row in retrievals:
        _scored(session, row).scores += [
            Score(f"{row['retriever'] or 'retriever'} {name.replace('_', ' ')}", row[name])
            for name in _OF_RETRIEVAL
            if row[name] is not None
        ]


def _scored(session: Session, row: Record) -> Session | Turn:
    """A moment's scores go with its first turn: the first that had not ended when it began."""
    if row["turn_id"]:
        return next((turn for turn in session.turns if turn.turn_id == row["turn_id"]), session)
    if not (began := row.get("moment_started_at")):
        return session
    unended = (
        turn
        for turn in session.turns
        if turn.started_at
        and began < turn.started_at + timedelta(milliseconds=turn.duration_ms or 1)
    )
    return next(unended, session)


def add_comments(lookup: Lookup, session: Session, steps: list[Record]) -> None:
    """Feedback names a generation, or the group of calls that a turn made."""
    if not any(turn.feedback for turn in session.turns):
        return
    turns = {turn.turn_id: turn for turn in session.turns}
    calls = {call.request_id: turn for turn in session.turns for call in turn.calls}
    groups = _follow(lookup, "requests", "request_id", calls, "group_id")
    responses = _follow(lookup, "responses", "request_id", calls, "response_id")
    generations = _follow(lookup, "generations", "response_id", responses, "generation_id")
    generations |= {s["generation_id"]: turns[s["turn_id"]] for s in steps if s["turn_id"] in turns}
    feedback = _follow(lookup, "feedback", "group_id", groups, "feedback_id")
    feedback |= _follow(lookup, "feedback", "generation_id", generations, "feedback_id")
    columns = ["detail_id", "feedback_id", "comment"]
    details = lookup.rows("feedback_details", columns, feedback_id=feedback)
    for row in sorted(details, key=lambda row: row["detail_id"]):
        if row["comment"]:
            feedback[row["feedback_id"]].comments.append(row["comment"])


def _follow(
    lookup: Lookup, table: str, known: str, turns: dict[str, Turn], sought: str
) -> dict[str, Turn]:
    """From the turn of each value of one column, the turn of each value of another."""
    rows = lookup.rows(table, [known, sought], around=(), **{known: turns})
    return {row[sought]: turns[row[known]] for row in rows if row[sought]}
