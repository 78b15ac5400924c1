"""Views as one HTML file that holds all it needs."""

from dataclasses import dataclass
from datetime import date, datetime
from importlib.metadata import distribution
from pathlib import Path

import jinja2

from stdm.common import wording
from stdm.dashboards.report import sections
from stdm.dashboards.report.reading import Row, View
from stdm.dashboards.report.units import written

_PLOTLY_GOES_HERE = "<!-- plotly -->"


@dataclass(frozen=True)
class Page:
    as_of: datetime
    zone: str
    views: list[View]
    health: dict[str, list[Row]]
    month: date | None = None
    """Makes it the dated page for management."""


def render(page: Page) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(written=written, wording=wording, page=page, sections=sections)
    html = wording.inert(environment.get_template("page.j2").render()).encode()
    # Joined as bytes, afterwards: the library is most of the file, and must stay as it is.
    return html.replace(_PLOTLY_GOES_HERE.encode(), _plotly() if page.views else b"")


def _plotly() -> bytes:
    """The library that Plotly's Python package carries, without the cost of importing that."""
    script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return b"<script>%b</script>" % Path(str(script)).read_bytes()
