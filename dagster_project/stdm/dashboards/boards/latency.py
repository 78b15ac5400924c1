"""The Latency board."""

from stdm.dashboards.boards.datasets import ACTIONS, TURNS
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import ABOUT, ACTION, DATE, P95_TTFR, count, percentile


def _percentiles(column: str) -> tuple[Field, ...]:
    return tuple(percentile(f"p{rank}", rank / 100, column) for rank in (50, 90, 95, 99))


_ANSWERED = "ttfr_ms is not null"
_WAITS = tuple(
    Field(label, f"avg(wait_{label.lower()}_ms) / 1000.0", Unit.SECONDS)
    for label in ("LLM", "Action", "Routing", "Other")
)
_P95 = percentile("p95", 0.95, "duration_ms")

BOARD = Board(
    "latency",
    "Latency",
    "How long users wait for a reply, and for what.",
    (
        (ABOUT,),
        (
            Chart("Time to first response", Kind.LINES, TURNS, (DATE,), _percentiles("ttfr_ms")),
            Chart(
                "Turn duration",
                Kind.LINES,
                TURNS,
                (DATE,),
                _percentiles("duration_ms"),
                description="Includes welcome turns, and trust checks that run after the reply.",
            ),
        ),
        (
            Chart(
                "Turns by time to first response",
                Kind.BARS,
                TURNS,
                (Field("Time to first response", "ttfr_band"),),
                (count("Turns"),),
                where=_ANSWERED,
                order=Field("Shortest", "min(ttfr_ms)", Unit.COUNT),
                is_descending=False,
            ),
            Chart("Where the mean wait goes", Kind.STACK, TURNS, (DATE,), _WAITS, where=_ANSWERED),
        ),
        (
            Chart(
                "Slowest actions",
                Kind.TABLE,
                ACTIONS,
                (ACTION,),
                (count("Runs"), percentile("p50", 0.5, "duration_ms"), _P95),
                where="duration_ms is not null",
                order=_P95,
                limit=20,
            ),
            Chart(
                "Slowest topics",
                Kind.TABLE,
                TURNS,
                (Field("Topic", "topic"),),
                (count("Turns"), percentile("p50 TTFR", 0.5, "ttfr_ms"), P95_TTFR),
                where=_ANSWERED,
                order=P95_TTFR,
                limit=20,
            ),
        ),
    ),
)
