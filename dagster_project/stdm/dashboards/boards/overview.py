"""The Overview board."""

from stdm.dashboards.boards.datasets import INCIDENTS, SESSIONS, TURNS, WEEKS
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import (
    ABOUT,
    AGENT,
    DATE,
    ERROR_RATE,
    P95_TTFR,
    SESSION_COUNT,
    percentile,
    ratio,
    share,
    tile,
)


def _in_week(week: str) -> str:
    """The value of whichever measure the row is, as weeks.sql lays them out."""
    part, whole, ttfr = (f"case when {week} then {c} end" for c in ("part", "whole", "ttfr_ms"))
    return (
        f"case min(place) when 1 then sum({part}) when 6 then {percentile('', 0.95, ttfr).sql} "
        f"else {ratio('', f'sum({part})', f'sum({whole})').sql} end"
    )


_LATEST, _BEFORE = _in_week("is_latest"), _in_week("not is_latest")
_ENGAGED = "count(case when is_engaged then 1 end)"
_ESCALATION = share("Escalation rate", "is_escalated", among="is_engaged")
# A sum, so that with no scores the rate is unknown and not 0.
_DEFLECTION = ratio("Deflection rate", "sum(cast(is_deflected as integer))", _ENGAGED)

_WEEKS = Chart(
    "The latest 7 days against the 7 before",
    Kind.TABLE,
    WEEKS,
    (Field("Measure", "measure"),),
    (
        Field("Latest", _LATEST, Unit.NUMBER),
        Field("Before", _BEFORE, Unit.NUMBER),
        Field("Change", f"({_LATEST}) / nullif({_BEFORE}, 0) - 1", Unit.CHANGE),
    ),
    order=Field("Place", "min(place)", Unit.COUNT),
    is_descending=False,
    width=5,
    description="Up to the newest session, whatever the Dates filter says. Change is relative.",
)
_INCIDENTS = Chart(
    "Open incidents",
    Kind.TABLE,
    INCIDENTS,
    (Field("Incident", "summary"), AGENT, Field("Since (UTC)", "first_at", Unit.TIME)),
    order=Field("Since (UTC)", "first_at", Unit.TIME),
    limit=50,
    width=7,
    description="Only the Agent filter applies. `stdm alerts` gives the likely causes.",
)

BOARD = Board(
    "overview",
    "Overview",
    "How the agents are doing, what has changed, and what needs attention.",
    (
        (ABOUT,),
        (
            tile(SESSIONS, SESSION_COUNT, 2),
            tile(SESSIONS, share("Engagement rate", "is_engaged"), 2, "With a user message."),
            tile(SESSIONS, _ESCALATION, 2, "Of engaged sessions."),
            tile(SESSIONS, _DEFLECTION, 2, "Of engaged sessions. Low until scores arrive."),
            tile(TURNS, ERROR_RATE, 2, "Turns with a failed step."),
            tile(TURNS, P95_TTFR, 2, "Time to first response."),
        ),
        (_WEEKS, _INCIDENTS),
        (
            Chart(
                "Sessions by outcome",
                Kind.STACK,
                SESSIONS,
                (DATE, Field("Outcome", "outcome")),
                (SESSION_COUNT,),
            ),
            Chart(
                "Deflection and escalation",
                Kind.LINES,
                SESSIONS,
                (DATE,),
                (_DEFLECTION, _ESCALATION),
            ),
        ),
        (
            Chart("Error rate by day", Kind.LINES, TURNS, (DATE,), (ERROR_RATE,)),
            Chart("p95 TTFR by day", Kind.LINES, TURNS, (DATE,), (P95_TTFR,)),
        ),
    ),
)
