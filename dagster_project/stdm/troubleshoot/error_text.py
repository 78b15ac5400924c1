"""Whole error messages. The marts have only their safe forms, so they are read from the lake."""

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.lake import extraction, merging, schema
from stdm.lake.manifest import UNDATED
from stdm.lake.store import Lake
from stdm.warehouse.scope import UNIT_DAYS

# By `error_source`, the text column that has the message, and the macro that takes it out.
_SOURCES = {"message": ("error", "error_words"), "payload": ("output", "failure_words")}


def whole_errors(con: duck.Connection, lake: Lake, condition: str = "true") -> str:
    """A table of the rows of `fct_errors` that meet the condition, with their `whole_message`.

    Where the text is dropped, that is the safe form.
    """
    con.execute(f"""
        create or replace temp table whole_errors as
        select *, error_message as whole_message from fct_errors where {condition}""")
    table = TABLES["steps"]
    with_text = [part for part in lake.parts(table) if part.has_text]
    found = "select distinct error_source from whole_errors"
    for source in duck.values(con, found) if with_text else ():
        column, macro = _SOURCES[source]
        failed = f"from whole_errors where error_source = '{source}'"
        units = f"select unit_id {failed}"
        days = f"select distinct day::varchar from {UNIT_DAYS} where unit_id in ({units})"
        wanted = {UNDATED, *duck.values(con, days)}
        names = [table.key, column, f"{column}_bytes"]
        con.execute(f"""
            create or replace temp table versions as
            select _key, _source, _row, {", ".join(names)}
            from {lake.scan(table, [part for part in with_text if part.day in wanted])}
            where {schema.key(table)} in (select step_id {failed})""")
        with extraction.borrowed(con):
            con.execute(f"""
                update whole_errors set whole_message = words from (
                    select {schema.key(table)} as id, {macro}(plain({column})) as words
                    from ({merging.latest(table, "versions", names)})
                )
                where step_id = id and text_bytes(words) is not null""")
    return "whole_errors"


def holds(text: str) -> str:
    """A condition on that table. A pattern that was copied from a chart finds its errors too."""
    columns = ("whole_message", "error_message")
    return " or ".join(f"contains(lower({name}), lower({duck.literal(text)}))" for name in columns)
