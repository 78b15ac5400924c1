"""When sessions start: a daily and a weekly rhythm, with chance on top."""

import math
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from typing import NamedTuple

from stdm.sample.recipe import Recipe
from stdm.sample.values import HOUR_MS, to_ms

# From Monday. The mean is 1.
_WEEKDAYS = (1.25, 1.2, 1.15, 1.15, 1.05, 0.65, 0.55)
# In UTC. The customers are in the Americas, so midnight is still busy and sessions cross it.
_HOURS = (9, 8, 6, 4, 3, 2, 1, 1, 1, 1, 2, 3, 5, 8, 11, 13, 14, 14, 13, 13, 13, 12, 11, 10)


class Arrival(NamedTuple):
    at: int
    seed: int
    """All of the session follows from it, so no session depends on another."""


def days_of(recipe: Recipe) -> list[date]:
    """The UTC dates that the recipe touches."""
    return [recipe.start.date() + timedelta(days=offset) for offset in range(recipe.days + 1)]


def arrivals(recipe: Recipe, day: date) -> Iterator[Arrival]:
    """The recipe's sessions that start on `day`, earliest first."""
    rng = Random(f"{recipe.seed}/{day}")
    expected = recipe.sessions_per_day * _WEEKDAYS[day.weekday()]
    count = max(0, round(rng.gauss(expected, math.sqrt(expected))))
    midnight = to_ms(datetime.combine(day, time(), UTC))
    hours = rng.choices(range(24), _HOURS, k=count)
    start, end = to_ms(recipe.start), to_ms(recipe.end)
    for at in sorted(midnight + hour * HOUR_MS + rng.randrange(HOUR_MS) for hour in hours):
        # Drawn even for a session outside the frame, so that the frame changes no other session.
        seed = rng.getrandbits(64)
        if start <= at < end:
            yield Arrival(at, seed)
