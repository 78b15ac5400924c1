"""`stdm sql`."""

import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption
from stdm.cli.output import Format, print_rows
from stdm.common.errors import UsageError

# CREATE can make only temporary things here, and PIVOT needs it.
_READING = {"SELECT", "EXPLAIN", "CREATE", "SET", "TRANSACTION"}
# A query that matches neither reads only marts, and need not wait for the catalog or the lake.
_SOURCE_NAME = re.compile(r"__dl[lm]\b", re.IGNORECASE)
_LISTING = re.compile(
    r"\b(show|describe)\s+(all|tables)\b|show_tables|information_schema|sqlite_(temp_)?master"
    r"|duckdb_(views|columns)",
    re.IGNORECASE,
)


def sql(
    query: Annotated[str, typer.Argument(help="The SQL, or - to read it from standard input.")],
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Run read-only SQL on the marts and on Salesforce's own tables. `show tables` lists them."""
    import duckdb

    from stdm.home import Home
    from stdm.warehouse import reader

    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if query == "-" else query
    place = Home.at(home)
    with reader.marts(place) as con:

        def rows() -> Iterator[Any]:
            while batch := con.fetchmany(10_000):
                yield from batch

        try:
            kinds = [statement.type.name for statement in con.extract_statements(text)]
            if not kinds:
                raise UsageError("The query is empty.")
            if refused := set(kinds) - _READING:
                raise UsageError(f"stdm sql only reads, so it does not run {min(refused)}.")
            if (lists_tables := bool(_LISTING.search(text))) or _SOURCE_NAME.search(text):
                from stdm.lake import damage
                from stdm.troubleshoot import source_views

                source_views.create(con, damage.open_to_read(place), text, list_all=lists_tables)
            con.execute(text)
            print_rows([column[0] for column in con.description], rows(), output)
        except duckdb.Error as error:
            raise UsageError(str(error)) from error
