"""The Errors board."""

from stdm.dashboards.boards.datasets import ACTIONS, ERRORS, TURNS
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import (
    ABOUT,
    ACTION,
    AGENT,
    DATE,
    ERROR_RATE,
    SESSION,
    SESSIONS_HIT,
    count,
    share,
)

_ERROR_COUNT = count("Errors")
_FAILURES = count("Failures", "is_error")
_STEP = Field("Step", "step_name")
_WHEN = Field("When (UTC)", "started_at", Unit.TIME)

BOARD = Board(
    "errors",
    "Errors",
    "What fails, how often, and in which sessions.",
    (
        (ABOUT,),
        (
            Chart("Turns with a failed step", Kind.LINES, TURNS, (DATE,), (ERROR_RATE,)),
            Chart(
                "Failing actions",
                Kind.TABLE,
                ACTIONS,
                (ACTION,),
                (count("Runs"), _FAILURES, share("Failure rate", "is_error")),
                order=_FAILURES,
                limit=20,
            ),
        ),
        (
            Chart(
                "Error patterns",
                Kind.TABLE,
                ERRORS,
                (Field("Pattern", "error_pattern"),),
                (_ERROR_COUNT, SESSIONS_HIT, Field("Last (UTC)", "max(started_at)", Unit.TIME)),
                order=_ERROR_COUNT,
                limit=50,
                width=12,
                description="<*> stands for an id, a number or a quoted value.",
            ),
        ),
        (
            Chart(
                "Latest errors: open one with stdm session ID",
                Kind.TABLE,
                ERRORS,
                (_WHEN, SESSION, AGENT, _STEP, Field("Error", "error_message")),
                order=_WHEN,
                limit=50,
                width=12,
            ),
        ),
    ),
)
