"""When a held delivery is let go: once each of its files has come again, or has been taken away."""

from dataclasses import dataclass

from msgspec.structs import replace

from stdm.catalog import TABLES, Column, Kind, Table
from stdm.common import duck
from stdm.ingest import inbox
from stdm.lake import merging, schema
from stdm.lake.manifest import ASIDE, UNDATED, Delivery, Part, Source, Status, Verdict
from stdm.lake.store import Lake

# What a blocked rule says of the held values: they are true but incomplete, or their times are
# wrong. After any other rule, no value can be trusted.
_RULES_OF_GAPS = {
    "readable_files",
    "required_columns",
    "readable_values",
    "filled_columns",
    "parent_keys",
    "errors_reported",
}
_RULES_OF_TIMES = {"end_after_start", "utc_clock", "same_clock", "precise_times"}


def arrivals(lake: Lake) -> list[Delivery]:
    """The open deliveries as they are before admission, which drops their repeats."""
    return [
        replace(delivery, sources=[replace(s, parts=[*s.parts]) for s in delivery.sources])
        for delivery in lake.manifest.open_deliveries
    ]


def discard_taken_out(lake: Lake) -> list[Source]:
    """Discard the held files that have left the inbox. `release` then closes their deliveries."""
    gone = inbox.taken_out(lake)
    for source in gone:
        _let_go(source, Status.DISCARDED)
    return gone


def release(con: duck.Connection, lake: Lake, arrived: list[Delivery]) -> list[Delivery]:
    """Close and give the held deliveries with no file left. `arrived` is from `arrivals`."""
    closed = []
    for held in lake.manifest.held:
        _Release(con, lake, held, [each for each in arrived if each.number > held.number]).run()
        # With no file at all, it was held for the state of the org, which only a pull shows.
        is_empty_pull = held.pulled and not held.sources
        if is_empty_pull and not any(d.pulled and d.number > held.number for d in arrived):
            continue
        if not held.waiting:
            is_discarded = any(source.outcome is Status.DISCARDED for source in held.sources)
            lake.settle(held, Status.DISCARDED if is_discarded else Status.REPLACED)
            closed.append(held)
    return closed


def awaited(held: Delivery) -> str:
    blocked = {check.table for check in held.checks if check.verdict is Verdict.BLOCKED}
    worst_first = sorted(held.waiting, key=lambda s: (not s.refusal, s.table not in blocked))
    names = list(dict.fromkeys(source.name for source in worst_first)) or ["its pull"]
    more = f" and {len(names) - 1:,} more" if len(names) > 1 else ""
    return (
        f"Delivery {held.number} is still held: the rows of {names[0]}{more} have not come sound. "
        f"Deliver them again, or use `stdm deliveries accept {held.number}` or "
        f"`stdm deliveries discard {held.number}`."
    )


def _let_go(source: Source, outcome: Status) -> None:
    source.outcome, source.parts = outcome, []


@dataclass
class _Release:
    con: duck.Connection
    lake: Lake
    held: Delivery
    newer: list[Delivery]

    def run(self) -> None:
        newer = [source for delivery in self.newer for source in delivery.sources]
        stamps = {(source.origin, source.stamp) for source in newer}
        origins = {source.origin for source in newer}
        fixed = {beginning for source in newer for beginning in source.continues}
        admitted = {source.origin for source in self._admitted()}
        is_run_again = False
        for source in self.held.waiting if self.newer else ():
            # These are the newer delivery's to hold now, if it has not admitted them.
            is_same_file = bool(source.stamp) and (source.origin, source.stamp) in stamps
            is_same_window = source.day is not None and source.origin in origins
            is_run_again |= is_same_file
            if (
                is_same_file
                or is_same_window
                or source.beginning in fixed
                or self._has_arrived(source)
            ):
                _let_go(source, Status.REPLACED)
            elif source.origin in admitted:
                source.is_file_gone = True

        for source in self.held.waiting if is_run_again else ():
            if source.is_given_by_path and not (self.lake.home.root / source.origin).exists():
                _let_go(source, Status.DISCARDED)
        self._release_traces()

    def _release_traces(self) -> None:
        """Trace files hold no rows here: each table has one source for those of all of them."""
        files = [s for s in self.held.sources if not (s.table or s.refusal or s.skipped)]
        tables = [s for s in self.held.waiting if any(part.is_traced for part in s.parts)]
        if all(file.outcome for file in files) or not tables:
            for source in (*tables, *files):
                _let_go(source, source.outcome or Status.REPLACED)

    def _admitted(self) -> list[Source]:
        passed = (delivery for delivery in self.newer if delivery.status is Status.PASSED)
        return [source for delivery in passed for source in delivery.sources if not source.refusal]

    def _has_arrived(self, source: Source) -> bool:
        """Whether the file's own rows have arrived. Its name cannot tell: tomorrow's has it too."""
        if source.parts:
            return self._have_rows_arrived(source, TABLES[source.parts[0].table])
        if not source.refusal:
            return source.table is not None
        alike = (
            s for s in self._admitted() if s.table == source.table or s.origin == source.origin
        )
        days = {part.day for other in alike for part in other.parts}
        return bool(source.days) and days.issuperset(source.days)

    def _have_rows_arrived(self, source: Source, table: Table) -> bool:
        redelivered, replacements = self._arriving(source, table)
        rules = {
            check.rule
            for check in self.held.checks
            if check.verdict is Verdict.BLOCKED and check.table == table.name
        }
        # The news in a broken file may be in the very cells that it lacks, so its rows must come.
        needs_redelivery = bool(rules or source.refusal or source.day)
        if not (redelivered or replacements) and (needs_redelivery or not self._admitted()):
            return False

        columns = _trusted(table, rules)
        key, time = schema.key(table), schema.clean(table[table.time])
        cells = merging.comparable(table, columns)

        def rows(parts: list[Part], is_redelivered: str, is_later: str) -> str:
            return f"""select {key} as key, {time} as time, _key, _row, _bad_column,
                {is_redelivered} as is_redelivered, {is_later} as is_later {cells}
                from {self.lake.scan(table, parts)}"""

        is_later = f"_source > {source.number}"
        others = [
            rows(self._stored(source, table), is_later, is_later),
            rows(redelivered, "true", "false"),
        ]
        can_do_without = f"not {needs_redelivery} and held._bad_column is null"
        needs = [f"bool_or(other.is_redelivered or ({can_do_without}))"]
        needs += (
            f"""bool_or(held."{c.name}" is null or {merging.is_same(c, "held", "other")}
                or (other.is_later and other."{c.name}" is not null))"""
            for c in columns
        )
        # A row without a true id is known by its time.
        lacks_ids = "distinct_keys" in rules or table.key not in source.headers
        by = "time" if lacks_ids and table.time in source.headers else "key"
        return not duck.scalar(
            self.con,
            f"""with held as (
                from ({rows(source.parts, "false", "false")})
                where _bad_column is distinct from '{table.key}'
            )
            select true from held
            anti join ({rows(replacements, "true", "true")}) as saved on held.{by} = saved.{by}
            left join ({" union all ".join(others)}) as other on held.{by} = other.{by}
            where held.{by} is not null
            group by held._row
            having count(other.key) = 0 or not coalesce({" and ".join(needs)}, false)
            limit 1""",
        )

    def _arriving(self, source: Source, table: Table) -> tuple[list[Part], list[Part]]:
        """The table's files that were just admitted, and those that stand in for the held one.

        The first may be a repeat of an export from before the held one. A pull cannot be, and a
        file saved over it was meant to take its place.
        """
        redelivered, replacements = [], []
        for delivery in self.newer:
            is_admitted = delivery.status is Status.PASSED
            for other in (s for s in delivery.sources if s.table == table.name):
                is_sound = is_admitted and not other.refusal
                is_forced = delivery.overwrites or other.day is not None
                is_saved_over = other.origin == source.origin
                if (is_sound and is_forced) or (
                    is_saved_over and (source.refusal or not other.refusal)
                ):
                    replacements += other.parts
                elif is_sound:
                    redelivered += other.parts
        return redelivered, replacements

    def _stored(self, source: Source, table: Table) -> list[Part]:
        """The admitted files that may hold versions of the held rows."""
        days = {part.day for part in source.parts}
        is_undated = bool(days & {UNDATED, ASIDE})
        since = min(part.landed_on for part in source.parts)
        return [
            part
            for part in self.lake.parts(table)
            if part.day in days or (is_undated and part.landed_on >= since)
        ]


def _trusted(table: Table, rules: set[str]) -> list[Column]:
    """The columns whose held values may be corrections, and so must not be let go unheard."""
    if rules - _RULES_OF_GAPS - _RULES_OF_TIMES:
        return []
    doubts_times = bool(rules & _RULES_OF_TIMES)
    return [c for c in merging.compared(table) if not (doubts_times and c.kind is Kind.TIME)]
