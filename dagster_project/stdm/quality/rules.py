"""The guard's rules: what each requires, and the limits at which it warns and blocks."""

from collections.abc import Iterable
from dataclasses import dataclass

from stdm.catalog import Table
from stdm.lake.manifest import Verdict

ENOUGH_ROWS = 20
"""Fewer rows than this say nothing about a column."""
NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Rule:
    """Limits on the share of odd rows. A few odd rows warn; a broken column blocks."""

    name: str
    description: str
    warn_above: float = 0.0
    block_above: float | None = None
    least_to_block: int = 1
    """Fewer odd rows than this prove nothing about a column, whatever their share."""
    least_to_warn: int = 1


@dataclass(frozen=True)
class Measure:
    """How many rows break a rule in one table or column."""

    rule: Rule
    table: str | None
    column: str | None
    odd_rows: int
    rows: int
    message: str
    """What to say if it is over a limit: the file, the cause and the fix."""
    is_checked: bool = True
    """False when it could not be measured. The message then says why."""
    may_block: bool = True
    """False where no metric depends on it, or where healthy rows could look the same."""

    @property
    def share(self) -> float:
        return min(1.0, self.odd_rows / self.rows) if self.rows else 0.0

    @property
    def warn_limit(self) -> float:
        """The highest share that passes. It is 1 where the evidence is too thin to fail."""
        return self.rule.warn_above if self.odd_rows >= self.rule.least_to_warn else 1.0

    @property
    def block_limit(self) -> float:
        is_proof = self.may_block and self.odd_rows >= self.rule.least_to_block
        return self.rule.block_above if is_proof and self.rule.block_above is not None else 1.0

    @property
    def verdict(self) -> Verdict:
        """What its expectation finds, for `stdm doctor`, which does not load Great Expectations."""
        if not self.is_checked:
            return Verdict.NOT_CHECKED
        if self.share > self.block_limit:
            return Verdict.BLOCKED
        return Verdict.WARNED if self.share > self.warn_limit else Verdict.PASSED


def passed(rule: Rule, table: Table | None, message: str = "") -> Measure:
    return Measure(rule, table.name if table else None, None, 0, 1, message)


def failed(rule: Rule, table: Table | None, message: str, column: str | None = None) -> Measure:
    return Measure(rule, table.name if table else None, column, 1, 1, message)


def not_checked(rule: Rule, table: Table | None, reason: str) -> Measure:
    return Measure(rule, table.name if table else None, None, 0, 0, reason, is_checked=False)


def worst_per_cause(measures: Iterable[Measure]) -> list[Measure]:
    """One measure for each cause, however many files and days show it. The first wins a tie."""
    causes: dict[tuple[str, str | None, str | None], list[Measure]] = {}
    for measure in (each for each in measures if each.rows):
        causes.setdefault((measure.rule.name, measure.table, measure.column), []).append(measure)
    return [
        max(same, key=lambda m: (m.share > m.block_limit, m.share > m.warn_limit, m.odd_rows))
        for same in causes.values()
    ]


def _whole_column_rule(name: str, description: str) -> Rule:
    return Rule(name, description, NEARLY_ALL, NEARLY_ALL, ENOUGH_ROWS, ENOUGH_ROWS)


READABLE_FILES = Rule("readable_files", "Each file can be read to its end.", block_above=0)
REQUIRED_COLUMNS = Rule(
    "required_columns", "Each table has the columns that the core metrics need.", block_above=0
)
OPTIONAL_COLUMNS = Rule(
    "optional_columns", "Sessions have a channel, and no column of earlier deliveries is gone."
)
READABLE_VALUES = Rule(
    "readable_values", "Times and numbers can be read as such.", block_above=0.01
)
WHOLE_CELLS = Rule("whole_cells", "No cell of a workbook was cut short.", block_above=0)
FILLED_COLUMNS = _whole_column_rule("filled_columns", "No column has gone blank.")
ERRORS_REPORTED = Rule(
    "errors_reported", "Failed steps can still be told from the others.", NEARLY_ALL, NEARLY_ALL
)
COLUMN_TYPES = _whole_column_rule("column_types", "Each column holds its own kind of value.")
COLUMNS_IN_PLACE = Rule(
    "columns_in_place",
    "No column holds another's values.",
    warn_above=0.3,
    block_above=0.3,
    least_to_block=10,
    least_to_warn=5,
)
KNOWN_VOCABULARY = Rule(
    "known_vocabulary",
    "Types, roles, channels and end reasons are ones that we know.",
    block_above=NEARLY_ALL,
    least_to_block=50,
)
DISTINCT_KEYS = Rule(
    "distinct_keys",
    "Different rows have different ids.",
    warn_above=0.05,
    block_above=0.25,
    least_to_block=ENOUGH_ROWS,
    least_to_warn=5,
)
PARENT_KEYS = Rule(
    "parent_keys",
    "Each row names its parent, or says NOT_SET as Salesforce does.",
    block_above=0.5,
    least_to_block=10,
)
PARENTS_FOUND = Rule(
    "parents_found",
    "Rows past the look-back have their parents.",
    warn_above=0.1,
    least_to_warn=ENOUGH_ROWS,
)
END_AFTER_START = Rule(
    "end_after_start", "Nothing ends before it starts.", block_above=0.2, least_to_block=10
)
POSSIBLE_TIMES = Rule("possible_times", "No time is in the future, or years before Agentforce.")
UTC_CLOCK = Rule(
    "utc_clock", "Times agree with the time in their session's id.", 0.5, 0.5, least_to_block=10
)
SAME_CLOCK = Rule(
    "same_clock", "Steps and messages happen within their turns.", 0.5, 0.5, least_to_block=10
)
ONE_ORG = Rule("one_org", "Every row comes from the home's own org.", block_above=0)
PRECISE_TIMES = _whole_column_rule("precise_times", "Times keep their milliseconds.")
DLO_ROWS = Rule(
    "dlo_rows_in_dmo",
    "The DMO export has the DLO export's rows, once they are past the look-back.",
    block_above=0.01,
)
DLO_VALUES = Rule(
    "dlo_values_in_dmo",
    "A row has the same values in the DLO export and the DMO export.",
    block_above=0.01,
    least_to_block=3,
)

RULES = tuple(each for each in vars().values() if isinstance(each, Rule))
"""The rules above, which judge a delivery's rows."""

PACKAGE_VERSION = Rule(
    "package_version", "The Salesforce Standard Data Model is 1.130 or later.", block_above=0
)
CORE_DMOS = Rule("core_dmos", "Each session tracing table has its DMO.", block_above=0)
OPTIONAL_DMOS = Rule("optional_dmos", "Each other DLO has a DMO that the user may query.")
METRIC_MAPPINGS = Rule(
    "metric_mappings",
    "Each DMO field that a metric needs is mapped from the right DLO field.",
    block_above=0,
)
OTHER_MAPPINGS = Rule("other_mappings", "Mappings are active, and no other field is mismapped.")
DAILY_ROWS = Rule(
    "daily_rows",
    "On each settled day, the DMO has all of the DLO's rows.",
    block_above=0.01,
    least_to_block=5,
)
METRIC_FILL = Rule(
    "metric_fill",
    "On each settled day, a field that a metric needs is as full in the DMO as in the DLO.",
    block_above=0.01,
    least_to_block=5,
)
OTHER_FILL = Rule(
    "other_fill", "On each settled day, any other field is as full in the DMO as in the DLO."
)

ORG_RULES = tuple(each for each in vars().values() if isinstance(each, Rule) and each not in RULES)
"""The rest, which judge an org's set-up."""
