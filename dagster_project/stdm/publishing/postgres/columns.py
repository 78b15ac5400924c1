"""How a DuckDB column is declared in PostgreSQL, and written for its COPY."""

from stdm.publishing.tables import Column

_TYPES = {
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIME": "time",
    "TIMESTAMP WITH TIME ZONE": "timestamptz",
    "INTERVAL": "interval",
    "UUID": "uuid",
    "BLOB": "bytea",
    "JSON": "jsonb",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    **dict.fromkeys(["TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"], "timestamp"),
    **dict.fromkeys(["TINYINT", "UTINYINT", "SMALLINT", "USMALLINT", "INTEGER"], "integer"),
    **dict.fromkeys(["UINTEGER", "BIGINT"], "bigint"),
    **dict.fromkeys(["UBIGINT", "HUGEINT", "UHUGEINT"], "numeric"),
}


def declared(column: Column) -> str:
    if column.is_nested:
        return "jsonb"
    if column.type.startswith("DECIMAL"):
        return column.type.replace("DECIMAL", "numeric")
    return _TYPES.get(column.type, "text")


def written(column: Column) -> str:
    """PostgreSQL's text cannot hold the character zero, so U+FFFD takes its place."""
    match declared(column):
        case "text":
            return f"replace({column.sql}::varchar, chr(0), chr(65533))"
        case "jsonb":
            return rf"replace(to_json({column.sql})::varchar, '\u0000', '\ufffd')"
        case "bytea":
            return rf"'\x' || hex({column.sql})"
    return column.sql
