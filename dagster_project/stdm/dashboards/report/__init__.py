"""The report: one HTML file that needs no server and no network."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from stdm.common import atomic
from stdm.common.errors import UsageError
from stdm.dashboards.report import sections
from stdm.dashboards.report.page import Page, render
from stdm.dashboards.report.period import Window
from stdm.dashboards.report.reading import Reader
from stdm.home import Home
from stdm.warehouse import reader

_PANELS = [panel for section in sections.TRAFFIC for panel in section.panels]


def refresh(home: Home) -> Path:
    """Replace `report.html` with the newest days."""
    atomic.write(home.report, render(recent(home)))
    return home.report


def write_month(home: Home, month: date | None, agent: str | None) -> Path:
    page = monthly(home, month, agent)
    name = f"{page.month:%Y-%m}" + (f"-{_file_name(agent)}" if agent else "")
    home.monthly_reports.mkdir(exist_ok=True)
    atomic.write(path := home.monthly_reports / f"{name}.html", render(page))
    return path


def recent(home: Home) -> Page:
    """Live and test traffic each end at their own newest day."""
    queries = {"incidents", *(panel.query for panel in _PANELS)}
    with _open(home, None) as (marts, as_of):
        views = [
            view
            for is_test, history in marts.histories().items()
            for view in marts.views(
                Window.recent(history), queries, is_test=is_test, is_dated=False
            )
        ]
        health = ["left_out", *(panel.query for panel in sections.HEALTH.panels)]
        return Page(as_of, home.settings.time_zone, views, {q: marts.rows(q) for q in health})


def monthly(home: Home, month: date | None, agent: str | None) -> Page:
    """Live traffic, or test traffic if the month has no other. The month defaults to the newest."""
    queries = {"incidents", *(panel.query for panel in _PANELS if not panel.is_detail)}
    whose = f" of the agent {agent!r}" if agent else ""
    with _open(home, agent) as (marts, as_of):
        if not (histories := marts.histories()):
            raise UsageError(
                f"There are no dated sessions{whose}. "
                '`stdm sql "from dim_agents"` lists the agents.'
            )
        month = month or next(iter(histories.values())).last
        for is_test, history in histories.items():
            if (window := Window.monthly(month, history)).current:
                views = marts.views(window, queries, is_test=is_test, is_dated=True)
                if views[0].totals(is_current=True):
                    return Page(as_of, home.settings.time_zone, views, {}, month)
    first, last = min(h.first for h in histories.values()), max(h.last for h in histories.values())
    raise UsageError(
        f"There are no sessions{whose} in {month:%Y-%m}. The data runs from {first} to {last}."
    )


@contextmanager
def _open(home: Home, agent: str | None) -> Iterator[tuple[Reader, datetime]]:
    with reader.marts(home) as con:
        if (build := reader.published(home)) is None:
            raise UsageError(f"{home.warehouse} has no record of its build. Run `stdm rebuild`.")
        yield Reader(con, build.as_of, home.settings.time_zone, agent), build.as_of


def _file_name(agent: str) -> str:
    """An API name as it is. Any other loses its odd characters, and is told apart by a hash."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "-", agent).strip("-")[:80]
    return safe if safe == agent else f"{safe}-{hashlib.sha256(agent.encode()).hexdigest()[:6]}"
