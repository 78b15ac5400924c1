"""The ways to cut a lot's counts, so that good files and days cannot hide a broken one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from stdm.lake.manifest import UNDATED
from stdm.quality.lots import Lot
from stdm.quality.profile import Cell
from stdm.quality.rules import ENOUGH_ROWS


class Tally:
    """The sum of some cells."""

    def __init__(self, cells: Iterable[Cell], start: "Tally | None" = None) -> None:
        self.by_type: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row_type, counts in start.by_type.items() if start else ():
            self.by_type[row_type].update(counts)
        for cell in cells:
            self.by_type[cell.row_type].update(cell.counts)

    def __getitem__(self, name: str) -> int:
        return sum(counts[name] for counts in self.by_type.values())

    def among(self, row_types: Iterable[str], name: str) -> int:
        return sum(self.by_type[each][name] for each in row_types if each in self.by_type)

    def steady(self, name: str, share: float = 0.9) -> set[str]:
        """The types of row of which nearly every one counts towards `name`."""
        return {
            row_type
            for row_type, counts in self.by_type.items()
            if counts[name] >= max(ENOUGH_ROWS, share * counts["rows"])
        }


@dataclass(frozen=True)
class Stretch:
    where: str
    every: Tally
    new: Tally
    """The rows that the lake lacks. A blank in any other erases nothing."""
    before: Tally
    """History, and the lot's own earlier days."""


def stretches(lot: Lot, cells: list[Cell], history: list[Cell]) -> Iterator[Stretch]:
    """The whole lot, then each file, each day, and its last 2, 4, 8... days."""

    def stretch(where: str, some: list[Cell], before: Tally) -> Stretch:
        return Stretch(where, Tally(some), Tally(c for c in some if c.is_new), before)

    before = Tally(history)
    yield stretch(lot.name, cells, before)
    if len(lot.sources) > 1 and not lot.is_pulled:
        for source in lot.sources:
            yield stretch(source.name, [c for c in cells if c.source == source.number], before)

    by_day: dict[str, list[Cell]] = {}
    for cell in sorted(cells, key=lambda cell: cell.day):
        if cell.day != UNDATED:
            by_day.setdefault(cell.day, []).append(cell)
    days = list(by_day) if len(by_day) > 1 else []
    for at, day in enumerate(days):
        yield stretch(f"{lot.name}, on {day}", by_day[day], before)
        days_left = len(days) - at
        if at and days_left > 1 and days_left.bit_count() == 1:
            rest = [cell for later in days[at:] for cell in by_day[later]]
            yield stretch(f"{lot.name}, from {day}", rest, before)
        before = Tally((cell for cell in by_day[day] if cell.is_new), before)
