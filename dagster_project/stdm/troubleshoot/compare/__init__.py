"""Two versions of an agent, or two periods, side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stdm.common import duck
from stdm.metrics import METRICS, Metric, dimensions, measure
from stdm.metrics.breakdown import Breakdown, Part
from stdm.metrics.dimensions import DIMENSIONS, Dimension, Split
from stdm.metrics.drivers import Driver, drivers
from stdm.troubleshoot.compare import traffic
from stdm.troubleshoot.compare.metrics import COMPARED, Change, Verdict, changes, verdict_on
from stdm.troubleshoot.compare.sides import Sides

# With the metrics' own 1.5%, identical sides get a verdict less than 1 time in 20.
_FALSE_DRIVER_CHANCE, _FALSE_MOVER_CHANCE = 0.015, 0.005
_MOST_MOVERS = 3
_WATCHED = (
    ("action", "action_error_rate"),
    ("action", "action_duration_mean_ms"),
    ("topic", "error_rate"),
    ("topic", "ttfr_mean_ms"),
)


@dataclass(frozen=True)
class Comparison:
    session_counts: tuple[int, int]
    changes: list[Change]
    drivers: list[Driver]
    """Of the metrics that moved. Each metric's are together, and the strongest come first."""
    movers: list[Driver]
    """Other actions and topics whose errors or time moved, which the totals can hide."""
    mix_shifts: list[traffic.MixShift]
    incidents: list[traffic.SideIncident]

    @property
    def verdict(self) -> Verdict:
        """Anything that got worse outweighs all that got better."""
        verdicts = {change.verdict for change in self.changes}
        verdicts |= {verdict_of(each) for each in self.drivers + self.movers if not each.is_mix}
        order = (Verdict.WORSE, Verdict.BETTER, Verdict.UNCLEAR)
        return next((verdict for verdict in order if verdict in verdicts), Verdict.TOO_FEW)

    @property
    def unexplained(self) -> list[Metric]:
        """Those that clearly moved, with no driver."""
        explained = [each.part.metric for each in self.drivers + self.movers]
        moved = (c.metric for c in self.changes if c.has_moved and c.verdict is not Verdict.UNCLEAR)
        return [metric for metric in moved if not any(_is_alike(metric, m) for m in explained)]

    @property
    def more_sessions(self) -> int | None:
        """On each side, for the metric that is nearest to a verdict, if there is none yet."""
        needs = [each.more_sessions for each in self.changes if each.metric.better]
        is_open = self.verdict in (Verdict.UNCLEAR, Verdict.TOO_FEW)
        return min(filter(None, needs), default=None) if is_open else None


def compare(con: duck.Connection, sides: Sides, only: Metric | None = None) -> Comparison:
    sessions, split = METRICS["session_count"], sides.split
    before, after = (measure(con, [sessions], side)[sessions.name] for side in sides.filters)
    found = changes(con, split, [only] if only else COMPARED, (before, after))
    # The sides' own versions account for all of any change, and so for none of it.
    by = [d for d in dimensions.available(con) if not (sides.are_versions and d.name == "version")]
    each_metric = (
        drivers(Breakdown.of(con, each.metric, split), by, _FALSE_DRIVER_CHANCE / len(COMPARED))
        for each in found
        if each.has_moved
    )
    ranked = sorted(filter(None, each_metric), key=lambda own: -own[0].strength)
    named = [driver for own in ranked for driver in own]
    return Comparison(
        (before, after),
        found,
        named,
        _movers(con, split, named, only),
        traffic.mix_shifts(con, split),
        traffic.incidents(con, split),
    )


def break_down(
    con: duck.Connection, sides: Sides, found: Comparison, by: Dimension
) -> Iterator[tuple[Change, list[Part]]]:
    """Every value's part in each metric's change. Those that moved come first."""
    for change in sorted(found.changes, key=lambda each: not each.has_moved):
        breakdown = Breakdown.of(con, change.metric, sides.split)
        if parts := breakdown.with_figures(breakdown.parts(by)):
            yield change, parts


def verdict_of(driver: Driver) -> Verdict:
    part = driver.part
    return verdict_on(
        part.metric, has_risen=(part.mix_effect if driver.is_mix else part.rate_z) > 0
    )


def _movers(
    con: duck.Connection, split: Split, named: Sequence[Driver], only: Metric | None
) -> list[Driver]:
    """A topic is left out once its errors or its time are explained, as by one of its actions."""
    movers: list[Driver] = []
    for kind, name in _WATCHED:
        dimension, metric = DIMENSIONS[kind], METRICS[name]
        known = [each.part for each in (*named, *movers) if _is_alike(each.part.metric, metric)]
        if (known and kind == "topic") or (only and not _is_alike(only, metric)):
            continue
        moved = Breakdown.of(con, metric, split).moved(
            dimension, _FALSE_MOVER_CHANCE / len(_WATCHED)
        )
        listed = {part.name for part in known if part.dimension == dimension}
        parts = [part for part in moved if part.name not in listed]
        movers += [Driver(part, abs(part.rate_z)) for part in parts[:_MOST_MOVERS]]
    return movers


def _is_alike(one: Metric, other: Metric) -> bool:
    """Both are error rates, or both are times."""
    return one.label == other.label or one.unit == other.unit == "ms"
