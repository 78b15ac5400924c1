"""The days that a report is about, and the days before them that it compares with."""

from dataclasses import dataclass
from datetime import date, timedelta

RECENT_DAYS = 14
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    def __len__(self) -> int:
        return max(0, (self.last - self.first).days + 1)

    def __str__(self) -> str:
        first, last = self.first, self.last
        start = f"{first.day} {first:%b}" + (f" {first.year}" if first.year != last.year else "")
        end = f"{last.day} {last:%b %Y}"
        return end if first == last else f"{start} to {end}"

    @classmethod
    def month_of(cls, day: date) -> "Period":
        first = day.replace(day=1)
        return cls(first, (first + 31 * _DAY).replace(day=1) - _DAY)

    def within(self, other: "Period") -> "Period":
        return Period(max(self.first, other.first), min(self.last, other.last))

    @property
    def days(self) -> list[date]:
        return [self.first + number * _DAY for number in range(len(self))]


@dataclass(frozen=True)
class Window:
    """Both periods are cut to the days that the warehouse has, so either can be empty."""

    current: Period
    before: Period

    @classmethod
    def recent(cls, history: Period) -> "Window":
        length = RECENT_DAYS * _DAY
        current = Period(history.last - length + _DAY, history.last)
        before = Period(current.first - length, current.last - length)
        return cls(current.within(history), before.within(history))

    @classmethod
    def monthly(cls, month: date, history: Period) -> "Window":
        current = Period.month_of(month)
        return cls(current.within(history), Period.month_of(current.first - _DAY).within(history))

    @property
    def both(self) -> Period:
        return Period(self.before.first, self.current.last) if self.before else self.current
