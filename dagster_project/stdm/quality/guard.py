"""Measures a delivery, has the measures judged, and passes or holds it."""

from collections.abc import Iterator, Sequence

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.lake.manifest import Check, Delivery, Status, Verdict
from stdm.lake.store import Lake
from stdm.quality import (
    blanks,
    data_docs,
    expectations,
    failures,
    links,
    one_org,
    profile,
    reconcile,
    structure,
    times,
    values,
)
from stdm.quality.groups import SourceGroup, dated, source_groups
from stdm.quality.rules import Measure, worst_per_cause


def guard(
    con: duck.Connection, lake: Lake, delivery: Delivery, from_org: Sequence[Measure] = ()
) -> list[Delivery]:
    """Judge a pending delivery. Returns it, and another for any optional tables held alone."""
    groups = source_groups(con, lake, delivery)
    measures = [
        *structure.readable_files(delivery),
        *one_org.measure(con, lake, delivery),
        *times.impossible(con, lake, delivery),
        *worst_per_cause(measure for group in groups for measure in _of_group(group)),
        *reconcile.measure(delivery, groups),
        *from_org,
    ]
    _judge(lake, delivery, measures)
    broken = {c.table for c in delivery.checks if c.verdict is Verdict.BLOCKED}
    is_core = any(name is None or TABLES[name].is_core for name in broken)
    if not broken or is_core or all(s.table in broken or s.skipped for s in delivery.sources):
        return [delivery]
    alone = lake.open_delivery(
        [s for s in delivery.sources if s.table in broken], delivery.landed_at
    )
    alone.overwrites = delivery.overwrites
    delivery.sources = [source for source in delivery.sources if source.table not in broken]
    # Each half is validated again, so that its page shows results of its own.
    _judge(lake, alone, [each for each in measures if each.table in broken])
    _judge(lake, delivery, [each for each in measures if each.table not in broken])
    return [delivery, alone]


def _judge(lake: Lake, delivery: Delivery, measures: list[Measure]) -> None:
    """Store a check for each measure that did not pass, and each rule and table where all did."""
    # A rule that had no row to look at did not run, so it must not be recorded as passed.
    measures = [each for each in measures if each.rows or not each.is_checked]
    verdicts, results = expectations.judge(measures)
    checks = [
        Check(m.rule.name, m.table, verdict, m.column, int(m.odd_rows), m.rows, m.message)
        for m, verdict in zip(measures, verdicts, strict=True)
        if verdict is not Verdict.PASSED
    ]
    reported = {(check.rule, check.table) for check in checks}
    tried = dict.fromkeys((measure.rule.name, measure.table) for measure in measures)
    delivery.checks = checks + [Check(*p, Verdict.PASSED) for p in tried if p not in reported]
    delivery.status = Status.HELD if Verdict.BLOCKED in verdicts else Status.PASSED
    delivery.days = sorted({p.day for p in dated(delivery.parts) if not TABLES[p.table].is_lookup})
    data_docs.save_results(lake.home, delivery, results)


def _of_group(group: SourceGroup) -> Iterator[Measure]:
    yield from structure.required_columns(group)
    yield from structure.readable_values(group)
    yield structure.whole_cells(group)
    if not group.parts:
        return
    buckets, history = profile.of_delivery(group), profile.of_history(group)
    yield from structure.optional_columns(group, buckets, history)
    yield from failures.output_in_input(group, buckets)
    before = values.pooled(values.counts_by_day(group, group.history))
    yield from values.measure(group, before)
    yield from values.vocabulary(group, before)
    yield from links.measure(group)
    yield from times.against_turns(group)
    for segment in profile.segments(group, buckets, history):
        for family in (blanks, failures, times):
            yield from family.measure(group, segment)
