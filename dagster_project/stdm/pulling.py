"""Pulling an org's rows into a delivery: which windows, in which order, and what is remembered."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import groupby, takewhile
from typing import TYPE_CHECKING

from stdm import duck
from stdm.lake import landing
from stdm.lake.manifest import UNDATED, Delivery, Source, Status
from stdm.lake.pulling import Backfill, PullState, require_same_org
from stdm.lake.store import Lake
from stdm.quality.rules import Measure
from stdm.sources.extract import UnreadableError
from stdm.wording import count

if TYPE_CHECKING:
    from stdm.sources.data360.client import Client
    from stdm.sources.data360.pull import Window
    from stdm.sources.data360.tables import OrgTable

log = logging.getLogger(__name__)

FIRST_DAY = date(2024, 9, 1)
"""Agentforce has no rows from before its release."""

_DAY = timedelta(days=1)


@dataclass
class Pull:
    """One run's dealings with the org. It signs in only when first asked for something."""

    lake: Lake
    connections: ExitStack
    _through: datetime | None = None
    _has_backfilled: bool = False
    _rows_billed: int = 0

    def recent(self, now: datetime) -> Delivery:
        """The look-back's days, and any earlier day whose counts differ from those last pulled."""
        settings = self.lake.home.settings.org
        look_back = timedelta(hours=settings.look_back_hours)
        last_pull = min(PullState.load(self.lake.home).pulled_through or now, now)
        unsettled = (last_pull - look_back).date()
        first = min((now - settings.compare_days * _DAY).date(), unsettled)

        def is_wanted(window: "Window") -> bool:
            has_changed = self.lake.manifest.inbox.get(window.origin) != window.stamp
            return has_changed or (window.day is not None and window.day >= unsettled)

        # Each day is compared with its DLO at least once after it has settled.
        delivery = self._pull(first, now, now, is_wanted, compare_from=unsettled - _DAY)
        self._through = now
        return delivery

    def backfill(self, first: date, last: date, now: datetime) -> Delivery:
        from stdm.sources.data360.pull import midnight

        state = PullState.load(self.lake.home)
        if not state.backfill or (state.backfill.first, state.backfill.last) != (first, last):
            state.backfill = Backfill(first, last, self.lake.manifest.delivery_count + 1)
            state.save(self.lake.home)
        since = state.backfill.first_delivery
        done = {
            (source.origin, source.stamp)
            for delivery in takewhile(lambda each: each.number >= since, self.lake.deliveries())
            if delivery.status in (Status.PENDING, Status.PASSED, Status.ADMITTED)
            for source in delivery.sources
        }
        if done:
            log.info("Resuming: %s of this backfill landed already", count(len(done), "window"))
        end = min(midnight(last + _DAY), now)
        self._has_backfilled = True
        return self._pull(first, end, now, lambda w: (w.origin, w.stamp) not in done, first)

    def measure(self, delivery: Delivery) -> list[Measure]:
        """What the org itself says of a pulled delivery's mappings."""
        settings = self.lake.home.settings.org
        if delivery.pulled is None or not settings.is_set_up:
            return []
        from stdm.quality import org

        settled = delivery.landed_at - timedelta(hours=settings.look_back_hours)
        measures = org.measure(self._client, self._tables, *delivery.pulled, settled)
        self._bill(delivery)
        return measures

    def finish(self) -> None:
        """Note that what was pulled has been published."""
        if self._through or self._has_backfilled:
            state = PullState.load(self.lake.home)
            state.pulled_through = self._through or state.pulled_through
            state.backfill = None if self._has_backfilled else state.backfill
            state.save(self.lake.home)

    @cached_property
    def _client(self) -> "Client":
        from stdm.sources.data360.client import connect

        home = self.lake.home
        client = self.connections.enter_context(connect(home.settings.org))
        require_same_org(home, client.org_id)
        return client

    @cached_property
    def _tables(self) -> "dict[str, OrgTable]":
        from stdm.sources.data360.tables import discover

        tables = discover(self._client)
        state = PullState.load(self.lake.home)
        state.org_id, state.data_space = self._client.org_id, self._client.data_space
        state.save(self.lake.home)
        return tables

    def _pull(
        self,
        first: date,
        end: datetime,
        now: datetime,
        is_wanted: "Callable[[Window], bool]",
        compare_from: date,
    ) -> Delivery:
        from stdm.sources.data360.pull import midnight, windows

        tables = self._tables.values()
        starts = ((each, FIRST_DAY if each.table.is_lookup else first) for each in tables)
        listed = (
            w for each, day in starts for w in windows(self._client, each, midnight(day), end)
        )
        wanted = sorted(filter(is_wanted, listed), key=lambda window: window.day or date.max)
        days = [list(group) for _, group in groupby(wanted, key=lambda window: window.day)]
        earliest = min([compare_from, *(w.day for w in wanted if w.day and w.day >= first)])
        with landing.connect(self.lake) as con:
            delivery = self.lake.open_delivery([], now)
            delivery.pulled = (midnight(earliest), end)
            for number, day in enumerate(days, 1):
                sources = [self._land(con, window) for window in day]
                # Committed a day at a time, so that a kill costs no more than one day's queries.
                delivery.sources += sources
                self._bill(delivery)
                self.lake.commit()
                rows = count(sum(source.rows for source in sources), "row")
                log.info("Pulled %s: %s (%d of %d)", sources[0].day, rows, number, len(days))
        self._bill(delivery)
        self.lake.commit()
        if not days:
            log.info("The org has no new rows")
        return delivery

    def _land(self, con: duck.Connection, window: "Window") -> Source:
        from stdm.sources.data360.pull import download

        home, day = self.lake.home, str(window.day or UNDATED)
        number = self.lake.new_source_number()
        source = Source(f"{window.source.name} of {day}", window.origin, window.stamp, number, day)
        pages = home.scratch / "pages.jsonl"
        extract = download(self._client, window, pages, with_prompts=home.settings.org.pull_prompts)
        try:
            landing.land(con, self.lake, extract, source)
        except UnreadableError as error:
            source.refusal = str(error)
        pages.unlink()
        return source

    def _bill(self, delivery: Delivery) -> None:
        delivery.rows_processed += self._client.rows_processed - self._rows_billed
        self._rows_billed = self._client.rows_processed
