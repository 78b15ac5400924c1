"""Whether files could be read, and have the columns that they should."""

from collections.abc import Iterator

from stdm.catalog import Kind
from stdm.catalog.tracing import PROVENANCE
from stdm.common.wording import count
from stdm.lake.manifest import ASIDE, Delivery, Source
from stdm.quality import contract, rules
from stdm.quality.groups import SourceGroup, name_of
from stdm.quality.profile import Bucket
from stdm.quality.rules import Measure
from stdm.sources.extract import EXCEL_CELL_LENGTH

_WANTED = {Kind.TIME: "a time such as 2026-06-17T02:25:33.251Z", Kind.NUMBER: "a number"}


def readable_files(delivery: Delivery) -> Iterator[Measure]:
    by_cause: dict[tuple[str | None, str | None], list[Source]] = {}
    for source in delivery.sources:
        if not source.skipped:
            by_cause.setdefault((source.table, source.refusal), []).append(source)
    for (table, refusal), sources in by_cause.items():
        message = f"{name_of(sources)}: {refusal}"
        yield Measure(rules.READABLE_FILES, table, None, bool(refusal), 1, message)


def required_columns(group: SourceGroup) -> Iterator[Measure]:
    table = group.table
    for column in table.columns:
        if column.is_required:
            header = group.header(column.name)
            message = (
                f"{group.name}: it looks like {table.label} but has no {header}, so "
                f"{contract.consequence(table, column)}. Export that column too, or check its "
                f"mapping {group.where_to_check}."
            )
            is_absent = not group.has(column.name)
            yield Measure(rules.REQUIRED_COLUMNS, table.name, header, is_absent, 1, message)


def optional_columns(
    group: SourceGroup, buckets: list[Bucket], history: list[Bucket]
) -> Iterator[Measure]:
    """Compares with the last day only, so a column dropped on purpose soon stops warning."""
    table, last_day = group.table, max((bucket.day for bucket in history), default=None)
    has_prompts = group.lake.home.settings.org.pull_prompts
    gone = [
        column
        for column in table.columns
        if not (group.has(column.name) or column.is_required or column in PROVENANCE)
        and (has_prompts or column.kind is not Kind.TEXT)
        and (
            (table.name, column.name) == ("sessions", "channel")
            or any(c.counts[f"filled {column.name}"] for c in history if c.day == last_day)
        )
    ]
    rows = sum(bucket.counts["rows"] for bucket in buckets if bucket.is_new)
    headers = ", ".join(group.header(column.name) for column in gone)
    effects = [contract.consequence(table, c) for c in gone if contract.is_vital(table, c)]
    message = (
        f"{group.name}: {table.label} has no {headers} for {count(rows, 'new row')}, so "
        f"{' and '.join(effects) or 'they have less detail than earlier ones'}. "
        f"Export every column, or check the mapping {group.where_to_check}."
    )
    odd_rows = rows if gone else 0
    yield Measure(rules.OPTIONAL_COLUMNS, table.name, headers or None, odd_rows, rows, message)


def whole_cells(group: SourceGroup) -> Measure:
    """It blocks only steps, whose payloads are where errors, variables and verdicts are read."""
    cut = [source for source in group.sources if source.cut_cells]
    cells, rows = sum(each.cut_cells for each in cut), sum(each.rows for each in group.sources)
    is_steps = group.table.name == "steps"
    effect = "an action's error may be lost with the rest" if is_steps else "text is lost"
    message = (
        f"{name_of(cut or group.sources)}: Excel cut {count(cells, 'cell')} at "
        f"{EXCEL_CELL_LENGTH:,} characters, so {effect}. Export the table again as CSV, without "
        "saving it in a spreadsheet."
    )
    return Measure(
        rules.WHOLE_CELLS, group.table.name, None, cells, rows, message, may_block=is_steps
    )


def readable_values(group: SourceGroup) -> Iterator[Measure]:
    """Each file is judged alone, and a table's pulled days as one."""
    all_rows = sum(source.rows for source in group.sources)
    yield group.measure(rules.READABLE_VALUES, group.table.time, 0, all_rows, "")
    for sources in [group.sources] if group.is_pulled else ([source] for source in group.sources):
        aside = [part for source in sources for part in source.parts if part.day == ASIDE]
        if not aside:
            continue
        rows = sum(source.rows for source in sources)
        query = f"select _bad_column, count(*), min(_row) from {group.scan(aside)} group by all"
        for name, odd_rows, first in sorted(group.con.execute(query).fetchall()):
            fix = (
                f". {group.check_mapping}"
                if group.is_pulled
                else f", first in data row {first}. Fix those rows, or export the file again "
                "without saving it in a spreadsheet."
            )
            finding = (
                f"is not {_WANTED.get(group.table[name].kind, 'an id')} in {odd_rows:,} of "
                f"{count(rows, 'row')}{fix}"
            )
            yield group.measure(
                rules.READABLE_VALUES, name, odd_rows, rows, finding, where=name_of(sources)
            )
