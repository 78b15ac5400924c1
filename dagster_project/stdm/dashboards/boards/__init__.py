"""The six dashboards, defined once for the report, Superset and Metabase."""

from stdm.dashboards.boards.definitions import BOARDS, COLOURS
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
    "COLOURS",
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

# A chart can be on several boards, and is listed here once.
CHARTS = tuple({chart.title: chart for board in BOARDS for chart in board.charts}.values())
DATASETS = tuple(dict.fromkeys(chart.dataset for chart in CHARTS))
