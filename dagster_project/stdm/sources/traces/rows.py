"""One trace as rows of the catalog's tables."""

from stdm.sources.extract import UnreadableError
from stdm.sources.traces import confirmations, reading
from stdm.sources.traces.payloads import Row
from stdm.sources.traces.shapes import Trace
from stdm.sources.traces.turn import Turn

MARK = "trace"
MARKED_COLUMN = {
    "sessions": "data_source",
    "participants": "data_source",
    "interactions": "data_source",
    "messages": "data_source",
    "steps": "data_source",
    "requests": "feature",
}
"""The tables that traces fill, each with the column whose value `MARK` tells a trace's row."""
OF_THE_SESSION = ("sessions", "participants")
"""Every trace of a session gives these rows again."""
LATER_TURN = ":turn-"
"""A trace's first turn has the plan's id. A later one adds this and its number."""


def rows_of(trace: Trace, agent: str | None) -> dict[str, list[Row]]:
    """By table. Times are epoch milliseconds."""
    if not trace.plan_id:
        raise UnreadableError("its trace has no planId. Save it again, unedited.")
    plan, session_id = reading.steps_of(trace), trace.session_id or trace.plan_id
    raw_steps, spans = trace.plan or [], confirmations.turn_positions(plan)
    last_topic = trace.topic if trace.topic != "DefaultTopic" else None
    turns: list[Turn] = []
    interactions = []
    for number, span in enumerate(spans, start=1):
        steps = plan[span.start : span.stop]
        times = confirmations.times(steps)
        start, end = min(times, default=None), max(times, default=None)
        turn = Turn(trace.plan_id, session_id, plan, clock=start)
        if turns:
            turn.id += f"{LATER_TURN}{number}"
            turn.carry_on_from(turns[-1])
            if not any(step.is_question for step in steps):
                turn.add_answer(span.start - 1, confirmations.answer_in(steps))
        for position in span:
            turn.read(position, raw_steps[position])
        turns.append(turn)
        own_topic = turn.entered or turn.node
        interactions.append(
            {
                "interaction_id": turn.id,
                "session_id": session_id,
                "interaction_type": "TURN",
                "topic": (last_topic or own_topic) if span is spans[-1] else own_topic,
                "started_at": start,
                "ended_at": end,
            }
        )

    session = {"session_id": session_id, "started_at": interactions[0]["started_at"]}
    participants = (
        {"participant_id": f"{session_id}:user", "role": "USER"},
        {"participant_id": f"{session_id}:agent", "role": "AGENT", "agent_name": agent},
    )
    return {
        "sessions": [session | {"variables": turns[0].variables}],
        "participants": [session | participant for participant in participants],
        "interactions": [row | {"topic": row["topic"] or last_topic} for row in interactions],
        "messages": [row for turn in turns for row in turn.messages],
        "steps": [row for turn in turns for row in turn.steps],
        "requests": [row for turn in turns for row in turn.requests],
    }
