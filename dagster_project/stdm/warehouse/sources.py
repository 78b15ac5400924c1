"""What dbt is given: the text-free columns of each lake table, and the scope of the run."""

from typing import Any

from stdm.catalog import TABLES, Kind, Table
from stdm.lake import extraction

DATABASE = "work"

_RUN_TABLES = {
    "units": "Each session to recompute, and each missing parent that rows wait or waited for.",
    "dates": "Each date in the reporting time zone on which those have or had a row.",
    "covered_days": "Each UTC day on which the org has messages, and each on which it has steps.",
    "clock": "The time that stands for now.",
}


def text_free_columns(table: Table) -> dict[str, str]:
    """Each column that may leave the lake, with its description."""
    stored = {c.name: f"{c.dmo}." for c in table.columns if c.kind is not Kind.TEXT}
    return stored | {derived.name: derived.description for derived in extraction.derived(table)}


def describe() -> list[dict[str, Any]]:
    """dbt's declaration of the sources."""
    routing = {
        "session_id": "The row's session, its own or its parent's. NULL while that is unknown.",
        "unit_id": "The session; else the missing parent that the row waits for; else its own key.",
    }
    lake = [
        {
            "name": table.name,
            "description": f"{table.description} From {table.dmo}.",
            "columns": [
                {"name": name, "description": description}
                for name, description in (text_free_columns(table) | routing).items()
            ],
        }
        for table in TABLES.values()
    ]
    run = [{"name": name, "description": text} for name, text in _RUN_TABLES.items()]
    sources = {
        "lake": ("All rows of the units that a run touches, one for each key.", lake),
        "run": ("The run's scope.", run),
    }
    return [
        {
            "name": name,
            "database": _by_engine(DATABASE, "target.database"),
            "schema": _by_engine(name, "target.schema ~ '_work'"),
            "description": description,
            "tables": tables,
        }
        for name, (description, tables) in sources.items()
    ]


def _by_engine(on_duckdb: str, on_trino: str) -> str:
    return f"{{{{ '{on_duckdb}' if target.type == 'duckdb' else {on_trino} }}}}"
