"""One part of the page."""

from dataclasses import dataclass

from stdm.dashboards.report.panels import Panel
from stdm.dashboards.report.tiles import Tile


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    panels: tuple[Panel, ...]
    tiles: tuple[Tile, ...] = ()
