"""What must be true of an org's set-up, and which fields the metrics lean on."""

from stdm.catalog import Column, Table
from stdm.lake.manifest import Verdict
from stdm.quality.rules import Measure, Rule

LEAST_PACKAGE = (1, 130)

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

WHERE_TO_MAP = "in Data 360 > Data Lake Objects"

# An org can do without these, but a wrong value in one changes a number.
_OPTIONAL_IN_METRICS = {
    "sessions": {"channel", "ended_at", "end_type"},
    "participants": {"actor_id", "agent_version"},
    "messages": {"participant_id", "started_at", "ended_at"},
    "steps": {"ended_at", "output", "request_id", "generation_id"},
    "requests": {"model"},
    "content_qualities": {"content_type", "is_toxic"},
    "content_categories": {"value"},
    "usage": {"is_billable"},
    "tag_definitions": {"developer_name", "source_reference"},
    "tag_associations": {"value"},
}


def feeds_metric(table: Table, column: Column) -> bool:
    placing = {table.key, *(link.column for link in (*table.links, *table.lookups))}
    placing |= set() if table.is_lookup else {table.time}
    return (
        column.is_required
        or column.name in placing | _OPTIONAL_IN_METRICS.get(table.name, set())
        or column.name.endswith("_tokens")
    )


def passed(rule: Rule, table: Table | None, message: str = "") -> Measure:
    return Measure(rule, table.name if table else None, None, 0, 1, message)


def failed(rule: Rule, table: Table | None, message: str, column: str | None = None) -> Measure:
    return Measure(rule, table.name if table else None, column, 1, 1, message)


def not_checked(rule: Rule, table: Table | None, reason: str) -> Measure:
    return Measure(rule, table.name if table else None, None, 0, 0, reason, is_checked=False)


def verdict(measure: Measure) -> Verdict:
    """The guard's verdict, for `stdm doctor`, which should not wait for Great Expectations."""
    if not measure.is_checked:
        return Verdict.NOT_CHECKED
    rule, share = measure.rule, measure.odd_rows / measure.rows if measure.rows else 0.0
    can_block = measure.odd_rows >= rule.least_to_block
    if can_block and rule.block_above is not None and share > rule.block_above:
        return Verdict.BLOCKED
    return Verdict.WARNED if share > rule.warn_above else Verdict.PASSED
