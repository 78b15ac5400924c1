"""What lies behind a difference: the actions and topics that moved, and a shift in the traffic."""

import math
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics import FACTS, METRICS, Metric
from stdm.troubleshoot.compare.metrics import LEAST_SESSIONS, Verdict, verdict_on
from stdm.troubleshoot.compare.sides import Sides

_MOST_MOVERS = 3
_LEAST_Z = 3
# Enough for a verdict, although some hundred actions and topics are looked at.
_DECISIVE_Z = 4
_LEAST_MIX_SHIFT = 0.1


class Mover(NamedTuple):
    kind: str
    name: str
    metric: Metric
    before: float
    after: float
    verdict: Verdict


class MixShift(NamedTuple):
    dimension: str
    name: str
    before: float
    after: float


def movers(con: duck.Connection, sides: Sides) -> list[Mover]:
    """Those that moved beyond chance, ranked by how much they add to or take from the whole."""
    return [
        *_movers(con, sides, "action", "step_name", "action_error_rate", "action_duration_mean_ms"),
        *_movers(con, sides, "topic", "topic", "error_rate", "ttfr_mean_ms"),
    ]


def _movers(con: duck.Connection, sides: Sides, kind: str, column: str, *names: str) -> list[Mover]:
    metrics = [METRICS[name] for name in names]
    summaries = ", ".join(
        f"[count({cell}), avg({cell}), var_pop({cell})]"
        for cell in (f"({metric.observation()})::double" for metric in metrics)
    )
    grouped = con.sql(
        f"select {column}, is_after, {summaries} from {sides.rows(metrics[0].fact)} "
        f"where {column} is not null group by 1, 2"
    )
    found = {(group, is_after): rest for group, is_after, *rest in grouped.fetchall()}
    result = []
    for at, metric in enumerate(metrics):
        ranked = []
        for group in {
            group for group, _ in found if (group, False) in found and (group, True) in found
        }:
            (n0, mean0, var0), (n1, mean1, var1) = found[group, False][at], found[group, True][at]
            if min(n0, n1) < 5:
                continue
            change, error = mean1 - mean0, math.sqrt(max(var0, var1) * (1 / n0 + 1 / n1))
            if abs(change) > _LEAST_Z * error:
                is_decisive = abs(change) > _DECISIVE_Z * error and min(n0, n1) >= LEAST_SESSIONS
                verdict = verdict_on(metric, has_risen=change > 0)
                verdict = verdict if is_decisive else Verdict(f"possibly {verdict}")
                mover = Mover(kind, group, metric, mean0, mean1, verdict)
                ranked.append((-abs(change) * n1, group, mover))
        result += [mover for *_, mover in sorted(ranked)[:_MOST_MOVERS]]
    return result


def mix_shifts(con: duck.Connection, sides: Sides) -> list[MixShift]:
    """For each dimension, the value whose share of the traffic moved most, if by much."""
    dimensions = {
        "agent": ("agent_name", "sessions"),
        "channel": ("channel", "sessions"),
        "topic": ("topic", "turns"),
    }
    shifts = []
    for dimension, (column, fact) in dimensions.items():
        counts = con.sql(
            f"select {column}, count(*) filter (not is_after), count(*) filter (is_after) "
            f"from {sides.rows(FACTS[fact])} where {column} is not null group by 1 order by 1"
        ).fetchall()
        n0, n1 = (sum(row[side] for row in counts) for side in (1, 2))
        if n0 and n1:
            shares = (MixShift(dimension, name, c0 / n0, c1 / n1) for name, c0, c1 in counts)
            top = max(shares, key=lambda shift: abs(shift.after - shift.before))
            chance = _LEAST_Z * math.sqrt(0.25 * (1 / n0 + 1 / n1))
            if abs(top.after - top.before) > max(_LEAST_MIX_SHIFT, chance):
                shifts.append(top)
    return shifts
