"""Every source table, declared once. Readers, the guard and dbt's sources derive from it."""

from stdm.catalog import audit, optimization, tracing
from stdm.catalog.model import Column, Kind, Layer, Link, Table

TABLES: dict[str, Table] = {
    table.name: table
    for table in (
        tracing.SESSIONS,
        tracing.PARTICIPANTS,
        tracing.INTERACTIONS,
        tracing.MESSAGES,
        tracing.STEPS,
        audit.REQUESTS,
        audit.REQUEST_TAGS,
        audit.RESPONSES,
        audit.GENERATIONS,
        audit.QUALITIES,
        audit.CATEGORIES,
        audit.FEEDBACK,
        audit.FEEDBACK_DETAILS,
        optimization.USAGE,
        optimization.MOMENTS,
        optimization.TAG_DEFINITIONS,
        optimization.TAGS,
        optimization.TAG_ASSOCIATIONS,
        optimization.RETRIEVALS,
    )
}
"""Parents come before their children."""

__all__ = ["TABLES", "Column", "Kind", "Layer", "Link", "Table"]
