"""How the two sides differ apart from their metrics: in their traffic, and in their incidents."""

import math
from datetime import datetime
from typing import NamedTuple

from stdm.common import duck
from stdm.metrics import FACTS
from stdm.metrics.dimensions import DIMENSIONS, Split

_LEAST_Z = 3
_LEAST_MIX_SHIFT = 0.1


class MixShift(NamedTuple):
    dimension: str
    name: str
    before: float
    after: float


class SideIncident(NamedTuple):
    is_after: bool
    id: str
    agent: str
    first_at: datetime
    summary: str
    cause: str | None


def mix_shifts(con: duck.Connection, split: Split) -> list[MixShift]:
    """For each dimension, the value whose share of the traffic moved most, if by much."""
    shifts = []
    for dimension in (DIMENSIONS[name] for name in ("agent", "channel", "topic")):
        column, rows = dimension.column, split.rows(FACTS[dimension.fact])
        counts = con.sql(
            f"select {column}, count(*) filter (not is_after), count(*) filter (is_after) "
            f"from {rows} where {column} is not null group by 1 order by 1"
        ).fetchall()
        n0, n1 = (sum(row[side] for row in counts) for side in (1, 2))
        if n0 and n1:
            shares = (MixShift(dimension.name, name, c0 / n0, c1 / n1) for name, c0, c1 in counts)
            top = max(shares, key=lambda shift: abs(shift.after - shift.before))
            chance = _LEAST_Z * math.sqrt(0.25 * (1 / n0 + 1 / n1))
            if abs(top.after - top.before) > max(_LEAST_MIX_SHIFT, chance):
                shifts.append(top)
    return shifts


def incidents(con: duck.Connection, split: Split) -> list[SideIncident]:
    """Those during which a side has live sessions of their agent. One can be on both sides."""
    if not duck.scalar(con, "select count(agent_name) from fct_incidents"):
        return []
    found = con.sql(f"""
        select distinct is_after, incident_id, agent_name, first_at, summary, cause
        from (
            select distinct is_after, agent_name, date_trunc('hour', started_at) as hour
            from {split.rows(FACTS["sessions"])} where not is_test
        )
        join fct_incidents using (agent_name)
        where hour between date_trunc('hour', first_at) and last_at
            or hour > last_at and hour < least(resolved_at, last_at + interval 1 day)
        order by is_after, first_at, incident_id""")
    return [SideIncident(*row) for row in found.fetchall()]
