"""The row that an org gives when it has nothing to say in any column."""

from functools import cache

from stdm.catalog import TABLES, Kind
from stdm.sample.org import ORG_ID
from stdm.sample.values import NOT_SET, Row

_SOURCE = "AIPlatform_AGENT_SESSION_TRACING"


@cache
def blank_row(table_name: str) -> Row:
    """Shared between callers: build on it with `|`, which copies."""
    table = TABLES[table_name]
    provenance = {
        "org_id": ORG_ID,
        "data_source": _SOURCE,
        "data_source_object": f"AIPlatform_{_SOURCE}_{table.label}",
    }
    return {
        column.name: None
        if column.kind in (Kind.TIME, Kind.NUMBER)
        else provenance.get(column.name, NOT_SET)
        for column in table.columns
    }
