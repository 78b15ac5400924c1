"""Tests and intervals for a ratio, taking the session as the unit of chance.

Turns of one session are alike, so counting them as independent would find changes that are not
there.
"""

import math
from statistics import NormalDist
from typing import NamedTuple


class Sums(NamedTuple):
    """Over sessions, with y a session's numerator and x its denominator."""

    sessions: float = 0
    y: float = 0
    x: float = 0
    yy: float = 0
    xx: float = 0
    xy: float = 0

    @staticmethod
    def sql(y: str, x: str) -> str:
        """The fields as a list, over rows that are each one session."""
        terms = (f"({x} > 0)::double", y, x, f"{y} * {y}", f"{x} * {x}", f"{x} * {y}")
        return "[" + ", ".join(f"sum({term})" for term in terms) + "]"

    @classmethod
    def read(cls, cells: list[float | None]) -> "Sums":
        """Empty where the numerator is unknown."""
        return cls() if cells[1] is None else cls(*(cell or 0 for cell in cells))

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*(a + b for a, b in zip(self, other, strict=True)))

    @property
    def value(self) -> float:
        return self.y / self.x

    @property
    def variance(self) -> float:
        """The value's, by the delta method: the spread of each session's distance from it."""
        spread = max(0, self.yy - 2 * self.value * self.xy + self.value**2 * self.xx)
        return spread * self.sessions / max(1, self.sessions - 1) / self.x**2

    @property
    def design_effect(self) -> float:
        """For a share: how many rows tell as much as one independent row would."""
        binomial = self.value * (1 - self.value) / self.x
        return max(1, self.variance / binomial if binomial > 0 else self.x / self.sessions)


def z_for(chance: float, tests: int = 1) -> float:
    """The score that any of so many two-sided tests passes only with that chance (Bonferroni)."""
    return NormalDist().inv_cdf(1 - chance / max(1, tests) / 2)


def wilson(share: float, size: float, z: float) -> tuple[float, float]:
    share, pull = min(1, max(0, share)), z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0, centre - margin), min(1, centre + margin)


def z_of_counts(before: tuple[float, float], after: tuple[float, float]) -> float:
    """For two counts, each with its total: the signed root of the G statistic.

    Unlike the normal approximation it holds for a few events, and for sides of unlike size.
    """
    pooled = (before[0] + after[0]) / (before[1] + after[1])
    deviance = sum(
        2 * seen * math.log(seen / expected)
        for count, size in (before, after)
        for seen, expected in ((count, size * pooled), (size - count, size * (1 - pooled)))
        if seen > 0 and expected > 0
    )
    return math.copysign(math.sqrt(max(0, deviance)), after[0] / after[1] - before[0] / before[1])


def z_of_shares(before: Sums, after: Sums) -> float:
    counts = z_of_counts((before.y, before.x), (after.y, after.x))
    return counts / math.sqrt(before.plus(after).design_effect)


def variance_of_change(before: Sums, after: Sums) -> float:
    """The larger of the pooled and the separate estimate: a small side can miss the long tail."""
    both = before.plus(after)
    pooled = both.variance * both.x * (1 / before.x + 1 / after.x)
    return max(pooled, before.variance + after.variance)


def z_score(difference: float, variance: float) -> float:
    # The floor keeps rounding errors from counting as a change among equal values.
    return difference / math.sqrt(variance + 1e-12)
