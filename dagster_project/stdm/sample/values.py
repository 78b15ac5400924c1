"""Ids, times and durations in the shapes that an org gives them.

Plans hold times as epoch milliseconds, so that their arithmetic is exact.
"""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from string import ascii_letters, ascii_uppercase, digits
from typing import Any

Row = dict[str, Any]

NOT_SET = "NOT_SET"
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_Z_95 = 1.645


def to_time(ms: int) -> datetime:
    return _EPOCH + _MILLISECOND * ms


def to_ms(time: datetime) -> int:
    return (time - _EPOCH) // _MILLISECOND


@dataclass(frozen=True, slots=True)
class Latency:
    """A log-normal duration: most are near the median, and a few are far longer."""

    median_ms: int
    p95_ms: int

    def draw(self, rng: Random) -> int:
        spread = rng.gauss() / _Z_95
        return round(self.median_ms * math.pow(self.p95_ms / self.median_ms, spread))


def uuid4(rng: Random) -> str:
    # Three times as quick as the uuid module, and every row needs one.
    h = rng.getrandbits(120).to_bytes(15).hex()
    return f"{h[:8]}-{h[8:12]}-4{h[12:15]}-a{h[15:18]}-{h[18:]}"


def uuid7(rng: Random, at: int) -> str:
    """A UUID whose first 48 bits are the time `at`."""
    h = f"{at:012x}{rng.getrandbits(72):018x}"
    return f"{h[:8]}-{h[8:12]}-7{h[12:15]}-b{h[15:18]}-{h[18:]}"


def response_id(generation_id: str) -> str:
    return f"chatcmpl-{generation_id[-12:]}"


def record_id(rng: Random, prefix: str) -> str:
    return long_id(f"{prefix}Xk00000{''.join(rng.choices(ascii_letters + digits, k=5))}")


def long_id(short: str) -> str:
    """An 18-character Salesforce id: 15 characters, then three that encode their case."""
    cases = (sum(short[at + bit].isupper() << bit for bit in range(5)) for at in (0, 5, 10))
    return short + "".join((ascii_uppercase + digits)[case] for case in cases)
