"""Passing or holding a delivery."""

from collections.abc import Sequence

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.lake.manifest import Check, Delivery, Status, Verdict
from stdm.lake.store import Lake
from stdm.quality import expectations, rules
from stdm.quality.survey import survey


def guard(
    con: duck.Connection, lake: Lake, delivery: Delivery, from_org: Sequence[rules.Measure] = ()
) -> list[Delivery]:
    """Judge a pending delivery. Returns it, and another for any optional tables held alone."""
    delivery.checks = check([*survey(con, lake, delivery), *from_org])
    broken = {c.table for c in delivery.checks if c.verdict is Verdict.BLOCKED}
    others = [s for s in delivery.sources if s.table not in broken and not s.skipped]
    if any(name is None or TABLES[name].is_core for name in broken) or (broken and not others):
        delivery.status = Status.HELD
        return [delivery]
    delivery.status = Status.PASSED
    if not broken:
        return [delivery]
    alone = lake.open_delivery(
        [s for s in delivery.sources if s.table in broken], delivery.landed_at
    )
    alone.status, alone.overwrites = Status.HELD, delivery.overwrites
    alone.checks = [c for c in delivery.checks if c.table in broken]
    delivery.sources = [source for source in delivery.sources if source.table not in broken]
    delivery.checks = [c for c in delivery.checks if c.table not in broken]
    return [delivery, alone]


def check(measures: list[rules.Measure]) -> list[Check]:
    """A check for each measure that failed, and one for each rule and table with none that did."""
    if not measures:
        return []
    try:
        verdicts = expectations.judge(measures)
    except expectations.CrashedExpectationError as error:
        raise StdmError(f"A check crashed, so nothing was admitted: {error}") from error
    failed = [
        Check(m.rule.name, m.table, verdict, m.column, int(m.odd_rows), m.rows, m.message)
        for m, verdict in zip(measures, verdicts, strict=True)
        if verdict is not Verdict.PASSED
    ]
    told = {(check.rule, check.table) for check in failed}
    tried = dict.fromkeys((measure.rule.name, measure.table) for measure in measures)
    return failed + [Check(*pair, Verdict.PASSED) for pair in tried if pair not in told]
