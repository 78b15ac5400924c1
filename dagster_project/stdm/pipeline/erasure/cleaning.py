"""Taking a phrase out of the files that stdm wrote, other than those that each run replaces."""

import logging
import re
import shutil
from collections.abc import Callable, Collection
from datetime import timedelta
from pathlib import Path

from stdm.alerts.incident import Incident
from stdm.common.errors import UsageError
from stdm.dashboards import report
from stdm.home import Home
from stdm.lake.matching import Phrase
from stdm.pipeline.erasure.leftovers import Search

log = logging.getLogger(__name__)

DropRuns = Callable[[Home, Collection[str], Phrase], None]
"""Deletes from Dagster's history these runs, and those whose configuration has the phrase."""


def clean(search: Search, changed: list[Incident], drop_runs: DropRuns) -> None:
    """Call it once the warehouse is clean, since pages are drawn from that."""
    home = search.home

    def holding(folder: Path) -> list[Path]:
        return [each.path for each in search.under(folder) if not each.is_unreadable]

    pages = set(holding(home.monthly_reports))
    if changed:
        # A page shortens the names in an incident, so the search can miss them. An incident shows
        # from its own month on, and a day earlier covers every time zone.
        first = min(incident.first_at for incident in changed) - timedelta(days=1)
        dated = home.monthly_reports.glob("*.html")
        pages |= {page for page in dated if _last_month(page) >= f"{first:%Y-%m}"}
    for page in sorted(pages):
        _draw_again(home, page)
    for path in holding(home.data_docs):
        if path.match("delivery-*.html"):
            path.unlink()
    # dbt takes a cached folder for complete, so it goes whole.
    for name in {path.relative_to(home.cache).parts[0] for path in holding(home.cache)}:
        shutil.rmtree(home.cache / name, ignore_errors=True)
    for path in holding(home.logs):
        if re.search(r"\.log(\.\d+)?$", path.name):
            _drop_lines(path, search.phrase)
    if found := holding(home.dagster / "history"):
        drop_runs(home, {path.name.partition(".")[0] for path in found}, search.phrase)


def _last_month(page: Path) -> str:
    return max(re.findall(r"\d{4}-\d\d", page.name), default="")


def _draw_again(home: Home, page: Path) -> None:
    """Replace a dated page of ours, or delete it if it can no longer be drawn."""
    try:
        if report.write_again(home, page):
            log.info("Wrote %s again.", page)
    except UsageError:
        page.unlink()
        log.info("Deleted %s. `stdm report --period` writes such pages.", page)


def _drop_lines(path: Path, phrase: Phrase) -> None:
    """In place, because `stdm up` may be appending to it."""
    with path.open("r+b") as file:
        kept = [line for line in file if not phrase.is_in(line.decode(errors="replace"))]
        file.seek(0)
        file.writelines(kept)
        file.truncate()
