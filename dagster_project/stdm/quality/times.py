"""Times that can be read but not believed: backwards, in another zone, or rounded."""

from collections.abc import Iterator

from stdm.quality import rules
from stdm.quality.lots import Lot
from stdm.quality.rules import ENOUGH_ROWS, Measure
from stdm.quality.stretches import Stretch
from stdm.wording import count

_TIMED_TABLES = ("interactions", "messages", "steps")
_QUARTER_HOUR_MS = 900_000


def measure(lot: Lot, stretch: Stretch) -> Iterator[Measure]:
    if lot.has("started_at") and lot.has("ended_at"):
        yield _backwards(lot, stretch)
    if stretch.every["clocked"]:
        yield _shifted(lot, stretch)
    if lot.table.name in _TIMED_TABLES and not lot.lake.home.settings.input.allow_minute_times:
        yield _rounded(lot, stretch)


def _backwards(lot: Lot, stretch: Stretch) -> Measure:
    odd_rows, rows = stretch.every["backwards"], stretch.every["filled ended_at"]
    finding = (
        f"is before the start in {odd_rows:,} of {count(rows, 'row')}, which leaves them without "
        f"a duration. If it is most rows, it is swapped with {lot.header('started_at')}: check "
        "their mapping with `stdm doctor`."
    )
    return lot.measure(
        rules.END_AFTER_START, "ended_at", odd_rows, rows, finding, where=stretch.where
    )


def _shifted(lot: Lot, stretch: Stretch) -> Measure:
    odd_rows, rows = stretch.every["shifted"], stretch.every["clocked"]
    hours = round(stretch.every["shift_ms"] / max(1, odd_rows) / _QUARTER_HOUR_MS) / 4
    finding = (
        f"is {abs(hours):g} h {'ahead of' if hours > 0 else 'behind'} the time in the session's "
        f"id in {odd_rows:,} of {count(rows, 'row')}, so rows would fall in the wrong hours and "
        "days. It looks like local time labelled as UTC: set clock_zone under [input] in "
        f"stdm.toml to that clock's zone (it is now {lot.lake.home.settings.input.clock_zone})."
    )
    return lot.measure(
        rules.UTC_CLOCK, lot.table.time, odd_rows, rows, finding, where=stretch.where
    )


def _rounded(lot: Lot, stretch: Stretch) -> Measure:
    """It blocks only as a change: rounded times would replace exact ones and bend every trend."""
    every, before = stretch.every, stretch.before
    odd_rows, rows = every["without_ms"], every["without_ms"] + every["with_ms"]
    finding = (
        f"is cut to whole seconds in {odd_rows:,} of {count(rows, 'row')}, so durations and TTFR "
        "would be up to a second out. Export times with their milliseconds, or set "
        "allow_minute_times = true under [input] in stdm.toml."
    )
    return lot.measure(
        rules.PRECISE_TIMES,
        lot.table.time,
        odd_rows,
        rows,
        finding,
        where=stretch.where,
        may_block=before["with_ms"] >= max(ENOUGH_ROWS, 9 * before["without_ms"]),
    )
