"""Erasing a person: from the lake, from all that is built from it, and then searching the home.

Each step can be repeated, so asking again finishes an erasure that was cut off.
"""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto

import duckdb

from stdm.alerts import erasing
from stdm.alerts.incident import Incident
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.home import Home, last_run
from stdm.lake import damage, forgetting
from stdm.lake.erasure_preview import Preview, preview
from stdm.lake.forgetting import Forgotten
from stdm.lake.matching import Phrase
from stdm.lake.selection import Selection
from stdm.lake.store import Lake
from stdm.pipeline.erasure import cleaning
from stdm.pipeline.erasure.leftovers import Leftover, Search
from stdm.pipeline.state import Request
from stdm.troubleshoot.session import naming
from stdm.warehouse import reader
from stdm.warehouse.engine import engine_of
from stdm.warehouse.project import Project

log = logging.getLogger(__name__)

_SHORTEST_MATCH, _SHORTEST_UNSPACED_MATCH = 3, 2


class By(Enum):
    SESSION = auto()
    PARTICIPANT = auto()
    MATCH = auto()


@dataclass
class Erasure:
    home: Home
    by: By
    phrase: Phrase
    is_agreed: bool = False
    """Without this, it only finishes earlier erasures and looks."""
    is_run_owed: bool = False
    origins: list[str] | None = None
    """The source files of the rows, once some are erased."""
    changed_incidents: list[Incident] = field(default_factory=list)

    def __post_init__(self) -> None:
        text = self.phrase.text
        if text.encode(errors="replace").decode() != text:
            raise UsageError(
                "Nothing was erased: the text is not UTF-8. Set your terminal to UTF-8."
            )
        shortest = _SHORTEST_UNSPACED_MATCH if self.phrase.is_unspaced else _SHORTEST_MATCH
        if self.by is By.MATCH and len(text) < shortest:
            raise UsageError(f"--match needs at least {shortest} characters.")

    def carry_out(
        self,
        agrees: Callable[[Preview], bool],
        execute: Callable[[Home, Request], None],
        drop_runs: cleaning.DropRuns,
    ) -> list[Leftover]:
        """Erase, publish with `execute`, and give the home's files that still hold the phrase."""
        found = self._erase_from_lake(agrees)
        if found.row_counts:
            self.origins = list(found.origins)
            log.info("Erased those rows from the lake, held deliveries and rows set aside.")
        elif self.by is By.SESSION and self.is_agreed:
            log.info("It will be kept out.")
        try:
            if self.is_run_owed:
                shown = reader.published(self.home)
                execute(self.home, Request(as_of=shown.as_of if shown else None, lands=False))
        except Exception:
            log.info("The erasure is not finished. Fix the failure below, and repeat this command.")
            raise
        with self.home.lock(), duck.connect(config=self.home.bulk_config()) as con:
            self.phrase.install(con)
            search = Search(con, self.home, self.phrase)
            if self.is_agreed:
                cleaning.clean(search, self.changed_incidents, drop_runs)
            return search.under(self.home.root)

    def _erase_from_lake(self, agrees: Callable[[Preview], bool]) -> Preview:
        """`agrees` is shown what was found, and may raise to leave everything as it is."""
        with self.home.lock(), _whole_lake(self.home) as lake, lake.connect() as con:
            # First finish any erasure that was cut off, or that a restored lake has not had.
            forgetting.keep_out(con, lake, [])
            selection = self._select(con, lake)
            found = preview(selection, self.phrase if self.by is By.MATCH else None)
            if self.by is By.SESSION and not found.row_counts:
                self._require_whole_id()
            self.is_agreed = agrees(found)
            if self.is_agreed:
                self._erase(selection)
            lake.commit()
            lake.sweep()
            self.is_run_owed = _is_left_downstream(lake)
        return found

    def _select(self, con: duck.Connection, lake: Lake) -> Selection:
        selection = Selection(con, lake, lake.all_parts())
        if self.by is By.SESSION:
            selection.add_session(self.phrase.text)
        elif self.by is By.PARTICIPANT:
            selection.add_participant(self.phrase.text)
        else:
            self.phrase.install(con)
            selection.add_matching(self.phrase)
        selection.add_related()
        return selection

    def _erase(self, selection: Selection) -> None:
        # A new revision makes the next build write a new file. Text needs one even when the lake
        # has none of it: it may have been in an incident, or in a seed that was since edited.
        published = reader.published(self.home)
        is_new = self.by is By.MATCH or selection.holding
        after = (published.forgotten_revision if published else 0) if is_new else None
        forgetting.remember(selection, after_revision=after)
        shutil.rmtree(self.home.sandbox, ignore_errors=True)
        forgetting.erase(selection)
        ledger = Ledger.load(self.home)
        self.changed_incidents = erasing.erase(ledger, self.phrase, Forgotten.load(self.home))
        ledger.save(self.home)

    def _require_whole_id(self) -> None:
        """`stdm session` takes the start of an id, but what is erased for good is not guessed."""
        if reader.published(self.home):
            with reader.marts(self.home) as con:
                fitting = naming.fitting(con, self.phrase.text)
            if meant := ", ".join(each for each in fitting if each != self.phrase.text):
                raise UsageError(f"Nothing was erased. Give a session's whole id: {meant}")


@contextmanager
def _whole_lake(home: Home) -> Iterator[Lake]:
    """A damaged file may hold the person's rows, or the only link to them."""
    lake = Lake.open(home)
    damage.check(lake)
    damage.require_whole(lake)
    try:
        yield lake
    except duckdb.Error:
        damage.require_readable(home)
        raise


def _is_left_downstream(lake: Lake) -> bool:
    """Whether what is built from the lake may still hold someone forgotten."""
    home, revision = lake.home, lake.manifest.forgotten_revision
    engine = engine_of(Project(home), lake)
    if (published := reader.published(home)) is None:
        return engine.may_hold_rows() or home.report.exists()
    if published.forgotten_revision != revision:
        return True
    # Iceberg's old files, the report and PostgreSQL follow the warehouse, if a run gets that far.
    last = last_run.load(home)
    has_stopped_short = last is None or last.forgotten_revision != revision
    return revision > 0 and (has_stopped_short or not engine.holds(published))
