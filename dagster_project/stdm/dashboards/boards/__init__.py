"""The six dashboards, defined once for every BI tool."""

from stdm.dashboards.boards import cost, errors, latency, overview, pipeline, topics
from stdm.dashboards.boards.model import (
    GRID_WIDTH,
    Board,
    Chart,
    Dataset,
    Field,
    Filter,
    Kind,
    Unit,
)

__all__ = [
    "BOARDS",
    "CHARTS",
    "DATASETS",
    "GRID_WIDTH",
    "Board",
    "Chart",
    "Dataset",
    "Field",
    "Filter",
    "Kind",
    "Unit",
]

BOARDS = (overview.BOARD, latency.BOARD, errors.BOARD, topics.BOARD, cost.BOARD, pipeline.BOARD)
# A chart can be on several boards, and is listed here once.
CHARTS = tuple({chart.title: chart for board in BOARDS for chart in board.charts}.values())
DATASETS = tuple({chart.dataset.name: chart.dataset for chart in CHARTS}.values())
