"""One trace as rows of the catalog's tables."""

from stdm.sources.extract import UnreadableError
from stdm.sources.traces import reading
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


def rows_of(trace: Trace, agent: str | None) -> dict[str, list[Row]]:
    """By table. Times are epoch milliseconds."""
    if not trace.plan_id:
        raise UnreadableError("its trace has no planId. Save it again, unedited.")
    raw_steps = trace.plan or []
    plan = [reading.step_of(raw) for raw in raw_steps]
    times = [time for step in plan for time in (step.start, step.end) if time]
    start, end = min(times, default=None), max(times, default=None)
    turn = Turn(trace.plan_id, trace.session_id or trace.plan_id, plan, clock=start)
    for position, raw in enumerate(raw_steps):
        turn.read(position, raw)

    session = {"session_id": turn.session_id, "started_at": start}
    topic = trace.topic if trace.topic != "DefaultTopic" else None
    interaction = {"interaction_id": turn.id, "interaction_type": "TURN", "ended_at": end}
    participants = (
        {"participant_id": f"{turn.session_id}:user", "role": "USER"},
        {"participant_id": f"{turn.session_id}:agent", "role": "AGENT", "agent_name": agent},
    )
    return {
        "sessions": [session | {"variables": turn.variables}],
        "participants": [session | participant for participant in participants],
        "interactions": [session | interaction | {"topic": topic or turn.entered or turn.node}],
        "messages": turn.messages,
        "steps": turn.steps,
        "requests": turn.requests,
    }
