"""Pairs each DMO with its DLO, and compares their rows and values day by day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

from stdm.catalog import TABLES, Column, Kind, Table
from stdm.common.wording import count
from stdm.quality import rules
from stdm.quality.contract import WHERE_TO_MAP, feeds_metric
from stdm.quality.rules import Measure, Rule, failed, not_checked
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import (
    ForbiddenError,
    ForbiddenTableError,
)
from stdm.sources.data360.tables import DayCount, Dmos, OrgTable, daily_counts, find

Days = dict[date | None, DayCount]

_NO_ROWS = DayCount(0, {})


@dataclass(frozen=True)
class Pair:
    """A catalog table's two objects in the org, where it has them."""

    table: Table
    dmo: OrgTable | None
    dlo: OrgTable | None
    is_dlo_forbidden: bool = False
    forbidden_dmo: str | None = None
    """The name of a DMO that the user may not query. `dmo` is then None."""

    @property
    def dlo_name(self) -> str:
        return self.dlo.name if self.dlo else self.table.dlo


@dataclass(frozen=True)
class Counts:
    """None for an object that is absent, or has no time to count by."""

    dmo: Days | None
    dlo: Days | None
    is_dmo_forbidden: bool = False
    is_dlo_forbidden: bool = False


class _Gap(NamedTuple):
    day: date
    odd: int
    of: int


def pair_up(client: Client, dmos: Dmos) -> list[Pair]:
    listed = client.entities("DataLakeObject")
    pairs = []
    for name, table in TABLES.items():
        if name in dmos.forbidden:
            pairs.append(Pair(table, None, None, forbidden_dmo=dmos.forbidden[name]))
            continue
        dmo = dmos.found.get(name)
        try:
            pairs.append(Pair(table, dmo, find(client, table, listed, is_dlo=True)))
        except ForbiddenError:
            pairs.append(Pair(table, dmo, None, is_dlo_forbidden=True))
    return pairs


def forbidden(table: Table, name: str) -> Measure:
    return failed(
        rules.OPTIONAL_DMOS,
        table,
        f"The user may not query {name}, so the pull goes on without {table.name}. Give their "
        "permission set access to it. The next run then pulls its recent days, and `stdm backfill` "
        "older ones.",
    )


def fetch(client: Client, pair: Pair, start: datetime, end: datetime) -> Counts:
    """One query for each object."""

    def days_of(source: OrgTable | None) -> Days | None:
        if source is None or pair.table.time not in source.columns:
            return None
        return daily_counts(client, source, start, end, list(source.columns))

    # The org may show an object's columns and still refuse its rows.
    try:
        dmo = days_of(pair.dmo)
    except ForbiddenTableError:
        if pair.table.is_core:
            raise
        return Counts(None, None, is_dmo_forbidden=True)
    try:
        return Counts(dmo, days_of(pair.dlo))
    except ForbiddenTableError:
        return Counts(dmo, None, is_dlo_forbidden=True)


def measure(pair: Pair, counts: Counts, settled_before: datetime) -> Iterator[Measure]:
    if pair.dmo and counts.is_dmo_forbidden:
        yield forbidden(pair.table, pair.dmo.name)
        return
    if not (pair.dmo and pair.dlo) or counts.dmo is None or counts.dlo is None:
        # Said once, for the rows, so that one cause is not reported under three rules.
        yield not_checked(rules.DAILY_ROWS, pair.table, _why_not_compared(pair, counts))
        return
    first_unsettled = settled_before.astimezone(UTC).date()
    days = {
        day: (given, counts.dmo.get(day, _NO_ROWS))
        for day, given in counts.dlo.items()
        if day and day < first_unsettled
    }
    yield _rows(pair.dlo, pair.dmo, days)
    for name in pair.dlo.columns:
        if rule := _fill_rule(pair.dmo, pair.table[name]):
            yield _fill(rule, pair.dlo, pair.dmo, pair.table[name], days)


def _rows(dlo: OrgTable, dmo: OrgTable, days: dict[date, tuple[DayCount, DayCount]]) -> Measure:
    rule = rules.DAILY_ROWS
    gaps = [_Gap(day, given.rows - held.rows, given.rows) for day, (given, held) in days.items()]
    odd, of, worst = _worst(rule, gaps)
    message = (
        f"{dmo.name} lacks {odd:,} of the {count(of, 'row')} that {dlo.name} has {_when(worst)}, "
        f"too long ago to be lag. Check that the mapping is active and has no filter, "
        f"{WHERE_TO_MAP}."
    )
    return Measure(rule, dmo.table.name, None, odd, of, message)


def _fill_rule(dmo: OrgTable, column: Column) -> Rule | None:
    is_needed = feeds_metric(dmo.table, column)
    if column.kind is Kind.TEXT and dmo.columns.get(column.name, "").endswith("Number__c"):
        return None  # Salesforce's own mapping, which may drop the values that are words.
    if column.name in dmo.columns:
        return rules.METRIC_FILL if is_needed else rules.OTHER_FILL
    if not is_needed or column.is_required or not column.name_in(dmo.layer):
        return None
    # Salesforce added its unprefixed fields later, and older mappings rightly lack them.
    is_recent = dmo.table.dmo.startswith("ssot__") and not column.dmo.startswith("ssot__")
    return rules.OTHER_FILL if is_recent else rules.METRIC_FILL


def _fill(
    rule: Rule,
    dlo: OrgTable,
    dmo: OrgTable,
    column: Column,
    days: dict[date, tuple[DayCount, DayCount]],
) -> Measure:
    gaps, name = [], column.name
    for day, (given, held) in days.items():
        in_dlo, in_dmo = given.filled[name], held.filled.get(name, 0)
        # Missing rows have their own rule, and extra rows may be another source's.
        lost = in_dlo - in_dmo - max(0, given.rows - held.rows)
        gained = in_dmo - in_dlo - max(0, held.rows - given.rows)
        gaps.append(_Gap(day, max(lost, gained), max(in_dlo, in_dmo)))
    odd, of, worst = _worst(rule, gaps)
    target = dmo.columns.get(name) or column.name_in(dmo.layer)
    message = (
        f"{target} of {dmo.name} has a value in "
        f"{count(sum(days[day][1].filled.get(name, 0) for day in worst), 'row')} {_when(worst)}, "
        f"but {dlo.columns[name]} of {dlo.name} in "
        f"{sum(days[day][0].filled[name] for day in worst):,}. "
        f"Map that field, and no other, to {target} {WHERE_TO_MAP}."
    )
    return Measure(rule, dmo.table.name, target, odd, of, message)


def _worst(rule: Rule, gaps: list[_Gap]) -> tuple[int, int, list[date]]:
    """Totals of the days that would block alone, so that good days cannot dilute them."""
    if not any(gap.odd > 0 for gap in gaps):
        return 0, sum(gap.of for gap in gaps), []
    gaps = [gap for gap in gaps if gap.odd > 0]
    limit = rule.block_above or 0
    gaps = [g for g in gaps if g.odd >= rule.least_to_block and g.odd > limit * g.of] or gaps
    return sum(g.odd for g in gaps), sum(g.of for g in gaps), sorted(g.day for g in gaps)


def _when(days: list[date]) -> str:
    if len(days) > 1:
        return f"on {len(days)} days from {days[0]} to {days[-1]}"
    return f"on {days[0]}" if days else "on settled days"


def _why_not_compared(pair: Pair, counts: Counts) -> str:
    if pair.is_dlo_forbidden or counts.is_dlo_forbidden:
        cause = f"the user may not query {pair.dlo_name}"
    elif pair.dlo is None:
        cause = f"the data space has no {pair.dlo_name}"
    else:
        cause = f"one of them has no {pair.table[pair.table.time].dlo} to count days by"
    return f"The DLO and the DMO of {pair.table.label} were not compared: {cause}."
