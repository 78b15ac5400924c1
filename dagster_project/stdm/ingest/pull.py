"""Pulling an org's rows into deliveries: which windows, in which order, and what is remembered."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import groupby, takewhile

from stdm.common import duck
from stdm.common.wording import count
from stdm.ingest import landing
from stdm.lake.manifest import UNDATED, Delivery, Source, Status
from stdm.lake.pull_state import FIRST_DAY, Backfill, PullState, require_same_org
from stdm.lake.store import Lake
from stdm.quality import org
from stdm.quality.rules import Measure
from stdm.sources.data360 import downloads
from stdm.sources.data360.client import Client
from stdm.sources.data360.downloads import Window, midnight
from stdm.sources.data360.tables import Dmos, discover
from stdm.sources.extract import UnreadableError

log = logging.getLogger(__name__)

_DAY = timedelta(days=1)


@dataclass
class Pull:
    """One run's dealings with the org."""

    lake: Lake
    client: Client
    _rows_billed: int = 0

    def __post_init__(self) -> None:
        require_same_org(self.lake.home, self.client.org_id)

    def recent(self, now: datetime) -> list[Delivery]:
        """The look-back's days, and any earlier day whose counts differ from those last pulled."""
        home = self.lake.home
        last_pull = min(PullState.load(home).pulled_through or now, now)
        unsettled = (last_pull - timedelta(hours=home.settings.org.look_back_hours)).date()
        first = min((now - home.settings.org.compare_days * _DAY).date(), unsettled)

        def is_wanted(window: Window) -> bool:
            has_changed = self.lake.manifest.inbox.get(window.origin) != window.counts.stamp
            return has_changed or (window.day is not None and window.day >= unsettled)

        # Each day is compared with its DLO at least once after it has settled.
        compare_from = midnight(unsettled - _DAY)
        wanted, deliveries = self._windows(first, now, is_wanted), []
        # Windows that were held together come again together, so that they hold up no others.
        for held in self.lake.manifest.held:
            origins = {source.origin for source in held.sources}
            again = [window for window in wanted if window.origin in origins]
            if held.pulled and again:
                deliveries.append(self._deliver(again, held.pulled, now))
                wanted = [window for window in wanted if window.origin not in origins]
                compare_from = max(compare_from, min(held.pulled[1], now))
        days = (w.day for w in wanted if w.day and not w.source.table.is_lookup)
        period = (min([compare_from, *map(midnight, days)]), now)
        deliveries.append(self._deliver(wanted, period, now))
        with PullState.changing(home) as state:
            through = min(now, datetime.now(UTC))
            state.pulled_through = max(through, state.pulled_through or through)
        return deliveries

    def backfill(self, first: date, last: date, now: datetime) -> list[Delivery]:
        with PullState.changing(self.lake.home) as state:
            if not state.backfill or (state.backfill.first, state.backfill.last) != (first, last):
                state.backfill = Backfill(first, last, self.lake.manifest.delivery_count + 1)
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
        wanted = self._windows(first, end, lambda w: (w.origin, w.counts.stamp) not in done)
        delivery = self._deliver(wanted, (midnight(first), end), now)
        with PullState.changing(self.lake.home) as state:
            state.backfill = Backfill(first, last, since, is_pulled=True)
        return [delivery]

    def measure(self, delivery: Delivery, period: tuple[datetime, datetime]) -> list[Measure]:
        """What the org itself says of a pulled delivery's mappings."""
        look_back = timedelta(hours=self.lake.home.settings.org.look_back_hours)
        measures = org.measure(self.client, self._dmos, *period, delivery.landed_at - look_back)
        self._bill(delivery)
        return measures

    @cached_property
    def _dmos(self) -> Dmos:
        dmos = discover(self.client)
        with PullState.changing(self.lake.home) as state:
            state.org_id, state.data_space = self.client.org_id, self.client.data_space
        return dmos

    def _windows(
        self, first: date, end: datetime, is_wanted: Callable[[Window], bool]
    ) -> list[Window]:
        windows: list[Window] = []
        for source in self._dmos.found.values():
            start = midnight(FIRST_DAY if source.table.is_lookup else first)
            with self._dmos.skip_if_forbidden(source.table):
                windows += filter(is_wanted, downloads.windows(self.client, source, start, end))
        return sorted(windows, key=lambda window: window.day or date.max)

    def _deliver(
        self, windows: list[Window], period: tuple[datetime, datetime], now: datetime
    ) -> Delivery:
        days = [list(group) for _, group in groupby(windows, key=lambda window: window.day)]
        with landing.connect(self.lake) as con:
            delivery = self.lake.open_delivery([], now)
            delivery.pulled = period
            for number, day in enumerate(days, 1):
                sources = []
                for window in day:
                    if (table := window.source.table).name not in self._dmos.forbidden:
                        with self._dmos.skip_if_forbidden(table):
                            sources.append(self._land(con, window))
                # Committed a day at a time, so that a kill costs no more than one day's queries.
                delivery.sources += sources
                self._bill(delivery)
                self.lake.commit()
                rows = count(sum(source.rows for source in sources), "row")
                log.info("Pulled %s: %s (%d of %d)", day[0].day or UNDATED, rows, number, len(days))
        self._bill(delivery)
        self.lake.commit()
        if not days:
            log.info("The org has no new rows")
        return delivery

    def _land(self, con: duck.Connection, window: Window) -> Source:
        home, day = self.lake.home, str(window.day or UNDATED)
        pages, with_prompts = home.scratch / "pages.jsonl", home.settings.org.pull_prompts
        extract, received = downloads.download(
            self.client, window, pages, with_prompts=with_prompts
        )
        name, number = f"{window.source.name} of {day}", self.lake.new_source_number()
        # Stamped with what came, so that a window that came short still counts as changed.
        source = Source(name, window.origin, received.stamp, number, day)
        if not received.covers(window.counts):
            log.warning(
                "Warning: the org sent fewer rows or end times for %s than it counted. "
                "Pull it again with `stdm %s`.",
                name,
                f"backfill {day} {day}" if window.day else "run",
            )
        try:
            landing.land(con, self.lake, extract, source)
        except UnreadableError as error:
            source.refusal = str(error)
        pages.unlink()
        return source

    def _bill(self, delivery: Delivery) -> None:
        delivery.rows_processed += self.client.rows_processed - self._rows_billed
        self._rows_billed = self.client.rows_processed
