"""The guard's rules: what each measures, how much is too much, and what it tells the user."""

from collections.abc import Iterator
from dataclasses import dataclass

from stdm.catalog import Kind
from stdm.lake.manifest import Delivery
from stdm.quality.profile import ColumnProfile
from stdm.wording import count


@dataclass(frozen=True)
class Rule:
    """Limits on the share of odd rows. A few odd rows warn; a broken column blocks."""

    name: str
    description: str
    warn_above: float = 0.0
    block_above: float | None = None
    least_to_block: int = 1
    """Fewer odd rows than this prove nothing about a column, whatever their share."""


@dataclass(frozen=True)
class Measure:
    rule: Rule
    table: str | None
    column: str | None
    odd_rows: int
    rows: int
    message: str
    """What to say if it is over a limit: the file, the cause and the mend."""
    is_checked: bool = True
    """False when it could not be measured. The message then says why."""


READABLE_FILES = Rule("readable_files", "Each file can be read to its end.", block_above=0)
REQUIRED_COLUMNS = Rule(
    "required_columns", "Each table has the columns that the core metrics need.", block_above=0
)
READABLE_VALUES = Rule(
    "readable_values", "Times and numbers can be read as such.", block_above=0.01
)
FILLED_COLUMNS = Rule(
    "filled_columns",
    "No required column has gone blank.",
    warn_above=0.95,
    block_above=0.95,
    least_to_block=20,
)
PARENT_KEYS = Rule(
    "parent_keys",
    "Each row names its parent, or says NOT_SET as Salesforce does.",
    block_above=0.5,
    least_to_block=10,
)
END_AFTER_START = Rule(
    "end_after_start", "Nothing ends before it starts.", block_above=0.2, least_to_block=10
)

RULES = (
    READABLE_FILES,
    REQUIRED_COLUMNS,
    READABLE_VALUES,
    FILLED_COLUMNS,
    PARENT_KEYS,
    END_AFTER_START,
)

_WITHOUT = {
    "error": "errors would read as zero",
    "topic": "no turn would have a topic",
    "agent_name": "sessions would belong to no agent",
    "ended_at": "nothing would have a duration",
    "step_name": "actions and escalations could not be told apart",
    "role": "users could not be told from agents",
    "message_type": "questions could not be told from replies",
}
_CHECK_MAPPING = "Export that column too, or check its mapping with `stdm doctor`."


def measure(delivery: Delivery, profiles: list[ColumnProfile]) -> Iterator[Measure]:
    for source in delivery.sources:
        if not source.skipped:
            message = f"{source.name}: {source.refusal}"
            yield Measure(READABLE_FILES, source.table, None, bool(source.refusal), 1, message)
    for profile in profiles:
        for rule, odd_rows, rows, cause in _measure_column(profile):
            message = f"{profile.source.name}: {cause}"
            yield Measure(rule, profile.table.name, profile.header, odd_rows, rows, message)


def _measure_column(p: ColumnProfile) -> Iterator[tuple[Rule, int, int, str]]:
    column, of_rows = p.column, f"of {count(p.source.rows, 'row')}"
    if column.is_required:
        cause = f"it looks like {p.table.label} but has no {p.header}, so {_consequence(p)}."
        yield REQUIRED_COLUMNS, not p.is_present, 1, f"{cause} {_CHECK_MAPPING}"
    if not p.is_present:
        return

    if column.kind in (Kind.TIME, Kind.NUMBER) or p.unreadable:
        wanted = {Kind.TIME: "a time such as 2026-06-17T02:25:33.251Z", Kind.NUMBER: "a number"}
        yield (
            READABLE_VALUES,
            p.unreadable,
            p.source.rows,
            f"{p.header} is not {wanted.get(column.kind, 'an id')} in {p.unreadable:,} {of_rows}, "
            f"first in data row {p.first_unreadable_row}. Mend those rows, or export the file "
            "again without saving it in a spreadsheet.",
        )

    is_parent_key = column.is_required and column.name in {link.column for link in p.table.links}
    if is_parent_key:
        cause = f"{p.header} is empty in {p.nulls:,} {of_rows}, so {_consequence(p)}."
        yield PARENT_KEYS, p.nulls, p.rows, f"{cause} Check its mapping with `stdm doctor`."
    is_told_already = is_parent_key and p.nulls == p.rows
    if column.is_required and p.expected >= FILLED_COLUMNS.least_to_block and not is_told_already:
        cause = f"{p.header} has a value in {p.filled:,} {of_rows}, so {_consequence(p)}."
        blank = max(0, p.expected - p.filled)
        yield FILLED_COLUMNS, blank, p.expected, f"{cause} Check its mapping with `stdm doctor`."

    if column.name == "ended_at":
        yield (
            END_AFTER_START,
            p.backwards,
            p.filled,
            f"{p.header} is before the start in {p.backwards:,} {of_rows}, which leaves them "
            "without a duration. If it is most rows, the two columns are swapped.",
        )


def _consequence(p: ColumnProfile) -> str:
    if p.column.name == p.table.key:
        return "rows could not be told apart"
    if p.column.kind is Kind.ID:
        return "rows could not be joined to their session"
    if p.column.name == p.table.time:
        return "rows could not be placed in time"
    return _WITHOUT.get(p.column.name, "rows could not be classified")
