"""The Topics and conversations board."""

from stdm.dashboards.boards.datasets import FINDINGS, SESSIONS, TRANSITIONS, TURNS
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import (
    ABOUT,
    DATE,
    ERROR_RATE,
    SESSION,
    SESSION_COUNT,
    SESSIONS_HIT,
    count,
)

_TURN_COUNT = count("Turns")
_MOVES = count("Moves")
_FINDING = Field("Finding", "finding")
_WHEN = Field("When (UTC)", "found_at", Unit.TIME)

BOARD = Board(
    "topics",
    "Topics and conversations",
    "What users ask about, how conversations move, and where they go wrong.",
    (
        (ABOUT,),
        (
            Chart(
                "User turns by topic",
                Kind.STACK,
                TURNS,
                (DATE, Field("Topic", "leading_topic")),
                (_TURN_COUNT,),
                where="is_user_turn",
                width=7,
                description="The seven busiest topics of all time, and the rest as (other).",
            ),
            Chart(
                "Busiest topics",
                Kind.TABLE,
                TURNS,
                (Field("Topic", "topic"),),
                (_TURN_COUNT, ERROR_RATE),
                where="is_user_turn",
                order=_TURN_COUNT,
                limit=50,
                width=5,
            ),
        ),
        (
            Chart(
                "Ended sessions by number of turns",
                Kind.BARS,
                SESSIONS,
                (Field("Turns", "turn_band"),),
                (SESSION_COUNT,),
                where="is_ended",
                order=Field("Fewest", "min(turn_count)", Unit.COUNT),
                is_descending=False,
                width=7,
            ),
            Chart(
                "Moves between topics",
                Kind.TABLE,
                TRANSITIONS,
                (Field("From", "from_topic"), Field("To", "to_topic")),
                (_MOVES,),
                order=_MOVES,
                limit=50,
                width=5,
            ),
        ),
        (
            Chart(
                "Loops and other findings",
                Kind.STACK,
                FINDINGS,
                (DATE,),
                (count("Findings"),),
                width=7,
            ),
            Chart(
                "Commonest findings",
                Kind.TABLE,
                FINDINGS,
                (_FINDING,),
                (SESSIONS_HIT,),
                order=SESSIONS_HIT,
                width=5,
            ),
        ),
        (
            Chart(
                "Latest findings: open one with stdm session ID",
                Kind.TABLE,
                FINDINGS,
                (_WHEN, SESSION, _FINDING, Field("Detail", "detail")),
                order=_WHEN,
                limit=50,
                width=12,
            ),
        ),
    ),
)
