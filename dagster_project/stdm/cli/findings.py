"""`stdm findings`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import (
    DEFAULT_HOME,
    AgentOption,
    FormatOption,
    HomeOption,
    PeriodOption,
    TestOption,
    VersionOption,
)
from stdm.cli.output import Format, print_records, print_rows, say

if TYPE_CHECKING:
    from stdm.common.duck import Connection
    from stdm.metrics import Filter
    from stdm.troubleshoot.findings import Recurrence

_MOST_ROWS, _SUBJECT_WIDTH, _MESSAGE_WIDTH = 25, 48, 200


def findings(
    agent: AgentOption = None,
    version: VersionOption = None,
    topic: Annotated[str | None, typer.Option(help="The topic of the turn.")] = None,
    period: PeriodOption = None,
    error: Annotated[
        str | None, typer.Option(help="Errors with this text, and their sessions' findings.")
    ] = None,
    test: TestOption = False,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """List the faults and errors that recur, by how many sessions they affect."""
    from stdm.home import Home
    from stdm.lake import damage
    from stdm.metrics import Filter
    from stdm.metrics.query import parse_period
    from stdm.troubleshoot.findings import Recurrence, Scope, recurring
    from stdm.warehouse import reader

    days = parse_period(period) if period else None
    where = Filter(agent, version, period=days, is_test=None if test else False)
    place = Home.at(home)
    with reader.marts(place) as con:
        scope = Scope(matching_traffic(con, where), topic, error)
        found = recurring(con, damage.open_to_read(place), scope)
    if output is Format.TABLE:
        _show(found)
    elif output is Format.JSON:
        print_rows(Recurrence._fields, found, output)
    else:
        rows = (
            f._asdict() | {"example_session_ids": " ".join(f.example_session_ids)} for f in found
        )
        print_records(Recurrence._fields, rows, output)


def matching_traffic(con: "Connection", where: "Filter") -> "Filter":
    """With test traffic, if the filter matches no live session. It then says so."""
    from stdm.troubleshoot.findings import has_sessions

    if not has_sessions(con, where):
        where = replace(where, is_test=None)
        is_all_tests = has_sessions(con, where)
        say("These sessions are all test traffic." if is_all_tests else "No session matches.")
    return where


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
            f.last_seen,
            f.example_session_ids[0],
        )
        for f in shown
    )
    names = ["finding", "about", "sessions", "trend", "first seen", "last seen", "example"]
    print_rows(names, rows, Format.TABLE)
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
