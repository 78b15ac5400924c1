"""Where a step's timing bar goes."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from stdm.troubleshoot.session.model import Step, Turn

_MS = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Axis:
    """A turn's stretch of time, on which its steps are drawn."""

    start: datetime | None
    length_ms: int

    @classmethod
    def of(cls, turn: Turn) -> "Axis":
        parts: list[Turn | Step] = [turn, *turn.steps]
        spans = [
            (part.started_at, part.started_at + (part.duration_ms or 0) * _MS)
            for part in parts
            if part.started_at
        ]
        if not spans:
            return cls(None, 0)
        start = min(first for first, _ in spans)
        return cls(start, (max(last for _, last in spans) - start) // _MS)

    def place(self, time: datetime | None, duration_ms: int | None) -> tuple[float, float] | None:
        """Where something starts and how long it is, as shares of the axis."""
        if not (time and self.start and self.length_ms > 0):
            return None
        return (time - self.start) / _MS / self.length_ms, max(duration_ms or 0, 0) / self.length_ms
