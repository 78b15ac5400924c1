"""`stdm findings`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption
from stdm.cli.output import Format, print_records, print_rows, say

if TYPE_CHECKING:
    from stdm.troubleshoot.findings import Recurrence

_MOST_ROWS, _SUBJECT_WIDTH, _MESSAGE_WIDTH = 25, 48, 200


def findings(
    agent: Annotated[str | None, typer.Option(help="The agent's API name.")] = None,
    version: Annotated[str | None, typer.Option(help="The agent's version, such as v3.")] = None,
    topic: Annotated[str | None, typer.Option(help="The topic of the turn.")] = None,
    period: Annotated[
        str | None, typer.Option(help="2026-11, 2026-11-03 or 2026-11-01..2026-11-07.")
    ] = None,
    error: Annotated[
        str | None, typer.Option(help="Errors with this text, and their sessions' findings.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Count test traffic too.")] = False,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """List the faults and errors that recur, by how many sessions they affect."""
    from stdm.home import Home
    from stdm.lake import damage
    from stdm.metrics import Filter
    from stdm.metrics.query import parse_period
    from stdm.troubleshoot.findings import Recurrence, Scope, has_sessions, recurring
    from stdm.warehouse import reader

    days = parse_period(period) if period else None
    where = Filter(agent, version, period=days, is_test=None if test else False)
    place = Home.at(home)
    with reader.marts(place) as con:
        if not has_sessions(con, where):
            where = replace(where, is_test=None)
            is_all_tests = has_sessions(con, where)
            say("These sessions are all test traffic." if is_all_tests else "No session matches.")
        found = recurring(con, damage.open_to_read(place), Scope(where, topic, error))
    if output is Format.TABLE:
        _show(found)
    elif output is Format.JSON:
        print_rows(Recurrence._fields, found, output)
    else:
        rows = (
            f._asdict() | {"example_session_ids": " ".join(f.example_session_ids)} for f in found
        )
        print_records(Recurrence._fields, rows, output)


def _show(found: list["Recurrence"]) -> None:
    if not found:
        say("No findings.")
        return
    shown = found[:_MOST_ROWS]
    rows = (
        (
            f.finding,
            _cut(f.subject, _SUBJECT_WIDTH),
            f.session_count,
            f.trend,
            f.first_seen,
            f.example_session_ids[0],
        )
        for f in shown
    )
    print_rows(
        ["finding", "about", "sessions", "trend", "first seen", "example"], rows, Format.TABLE
    )
    if errors := [f for f in shown if f.example_message]:
        print()
        messages = (
            (f.example_session_ids[0], _cut(f.example_message, _MESSAGE_WIDTH)) for f in errors
        )
        print_rows(["example", "its error"], messages, Format.TABLE)
    print()
    print_rows(
        ["finding", "what to try"], {f.finding: f.advice for f in shown}.items(), Format.TABLE
    )
    if len(found) > len(shown):
        say(f"\nThese are the first {len(shown)} of {len(found):,}. --format csv prints them all.")


def _cut(text: str | None, width: int) -> str | None:
    return f"{text:.{width - 1}}…" if text is not None and len(text) > width else text
