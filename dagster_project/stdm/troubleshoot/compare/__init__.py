"""Two versions of an agent, or two periods, side by side."""

from dataclasses import dataclass

from stdm.common import duck
from stdm.metrics import METRICS, measure
from stdm.troubleshoot.compare import causes, metrics
from stdm.troubleshoot.compare.metrics import Change, Verdict
from stdm.troubleshoot.compare.sides import Sides


@dataclass(frozen=True)
class Comparison:
    session_counts: tuple[int, int]
    changes: list[Change]
    movers: list[causes.Mover]
    mix_shifts: list[causes.MixShift]

    @property
    def verdict(self) -> Verdict:
        """Anything that got worse outweighs all that got better."""
        verdicts = {change.verdict for change in self.changes}
        # One broken action can hide in the totals.
        verdicts |= {mover.verdict for mover in self.movers}
        order = (Verdict.WORSE, Verdict.BETTER, Verdict.UNCLEAR)
        return next((verdict for verdict in order if verdict in verdicts), Verdict.TOO_FEW)


def compare(con: duck.Connection, sides: Sides) -> Comparison:
    sessions = METRICS["session_count"]
    before, after = (measure(con, [sessions], side)[sessions.name] for side in sides.filters)
    return Comparison(
        (before, after),
        metrics.changes(con, sides),
        causes.movers(con, sides),
        causes.mix_shifts(con, sides),
    )
