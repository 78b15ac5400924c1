"""What lies behind a difference: the actions and topics that moved, and a shift in the traffic."""

import math
from typing import NamedTuple

from stdm import duck
from stdm.troubleshoot.compare.metrics import LEAST_SESSIONS, Unit, Verdict
from stdm.troubleshoot.compare.sides import Sides

_MOST_MOVERS = 3
_LEAST_Z = 3
# Enough for a verdict, although some hundred actions and topics are looked at.
_DECISIVE_Z = 4
_LEAST_MIX_SHIFT = 0.1


class Mover(NamedTuple):
    kind: str
    name: str
    measure: str
    unit: Unit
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
    actions = f"{sides.steps} where step_type = 'ACTION_STEP'"
    turns = f"{sides.turns} where true"
    return [
        *_movers(con, "action", "step_name", actions, "is_error", "duration_ms", "mean duration"),
        *_movers(con, "topic", "topic", turns, "error_count > 0", "ttfr_ms", "mean TTFR"),
    ]


def _movers(
    con: duck.Connection, kind: str, name: str, rows: str, failed: str, ms: str, ms_label: str
) -> list[Mover]:
    measures: dict[tuple[str, Unit], str] = {("error rate", "share"): failed, (ms_label, "ms"): ms}
    summaries = ", ".join(
        f"[count({cell}), avg({cell}), var_pop({cell})]"
        for cell in (f"({sql})::double" for sql in measures.values())
    )
    grouped = con.sql(
        f"select {name}, is_after, {summaries} from {rows} and {name} is not null group by 1, 2"
    )
    found = {(group, is_after): rest for group, is_after, *rest in grouped.fetchall()}
    result = []
    for at, (measure, unit) in enumerate(measures):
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
                if is_decisive:
                    verdict = Verdict.WORSE if change > 0 else Verdict.BETTER
                else:
                    verdict = Verdict.MAYBE_WORSE if change > 0 else Verdict.MAYBE_BETTER
                mover = Mover(kind, group, measure, unit, mean0, mean1, verdict)
                ranked.append((-abs(change) * n1, mover))
        result += [mover for _, mover in sorted(ranked)[:_MOST_MOVERS]]
    return result


def mix_shifts(con: duck.Connection, sides: Sides) -> list[MixShift]:
    """For each dimension, the value whose share of the traffic moved most, if by much."""
    dimensions = {
        "agent": ("agent_name", sides.sessions),
        "channel": ("channel", sides.sessions),
        "topic": ("topic", sides.turns),
    }
    shifts = []
    for dimension, (column, rows) in dimensions.items():
        counts = con.sql(
            f"select {column}, count(*) filter (not is_after), count(*) filter (is_after) "
            f"from {rows} where {column} is not null group by 1 order by 1"
        ).fetchall()
        n0, n1 = (sum(row[side] for row in counts) for side in (1, 2))
        if n0 and n1:
            shares = (MixShift(dimension, name, c0 / n0, c1 / n1) for name, c0, c1 in counts)
            top = max(shares, key=lambda shift: abs(shift.after - shift.before))
            chance = _LEAST_Z * math.sqrt(0.25 * (1 / n0 + 1 / n1))
            if abs(top.after - top.before) > max(_LEAST_MIX_SHIFT, chance):
                shifts.append(top)
    return shifts
