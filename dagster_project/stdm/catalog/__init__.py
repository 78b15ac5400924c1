"""Every source table, declared once. Readers, the guard and dbt's sources derive from it."""

from stdm.catalog import tracing
from stdm.catalog.model import Column, Kind, Layer, Link, Table

TABLES: dict[str, Table] = {
    table.name: table
    for table in (
        tracing.SESSIONS,
        tracing.PARTICIPANTS,
        tracing.INTERACTIONS,
        tracing.MESSAGES,
        tracing.STEPS,
    )
}
"""Parents come before their children."""

__all__ = ["TABLES", "Column", "Kind", "Layer", "Link", "Table"]
