"""The Pipeline health board. Its dates are those on which deliveries landed, in UTC."""

from stdm.dashboards.boards.datasets import CHECKS, DELIVERIES
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit
from stdm.dashboards.boards.parts import ABOUT, DATE, count, tile, total

_NEW_ROWS = total("New rows", "new_row_count")
_SET_ASIDE = total("Rows set aside", "set_aside_count")
_DELIVERIES = Field("Deliveries", "count(distinct delivery)", Unit.COUNT)
_HELD = Field(
    "Held deliveries", "count(distinct case when status = 'held' then delivery end)", Unit.COUNT
)

BOARD = Board(
    "pipeline",
    "Pipeline health",
    "What has landed, how late, and what the checks found, as of the last published run.",
    (
        (ABOUT,),
        tuple(tile(DELIVERIES, each, 3) for each in (_DELIVERIES, _HELD, _NEW_ROWS, _SET_ASIDE)),
        (
            Chart(
                "Rows landed",
                Kind.STACK,
                DELIVERIES,
                (DATE, Field("Status", "status")),
                (total("Rows", "row_count"),),
            ),
            Chart(
                "Lag from the newest row to its landing",
                Kind.STACK,
                DELIVERIES,
                (DATE,),
                (Field("Hours", "min(lag_hours)", Unit.NUMBER),),
                description="The shortest lag of each day.",
            ),
        ),
        (
            Chart(
                "Source tables",
                Kind.TABLE,
                DELIVERIES,
                (Field("Table", "source_table"),),
                (Field("Newest row (UTC)", "max(newest_row_at)", Unit.TIME), _NEW_ROWS, _SET_ASIDE),
                where="source_table is not null",
                order=_NEW_ROWS,
            ),
            Chart(
                "Checks, the worst first",
                Kind.TABLE,
                CHECKS,
                (
                    Field("Verdict", "verdict"),
                    Field("Rule", "rule_name"),
                    Field("Found", "message"),
                ),
                (count("Results"),),
                order=Field("Place", "min(place)", Unit.COUNT),
                is_descending=False,
                limit=100,
            ),
        ),
    ),
)
