"""`stdm forget`."""

import sys
from typing import Annotated

import typer

from stdm.cli.console import say
from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.run import execute
from stdm.errors import UsageError
from stdm.wording import count

_SHORTEST_MATCH = 3
_MOST_LISTED = 20


def forget(
    session: Annotated[str | None, typer.Option(metavar="ID", help="A session's id.")] = None,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="A user's id: all of their sessions.")
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Every session with this text, in any case.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Erase a session or a person for good, also from later deliveries."""
    from stdm.home import Home
    from stdm.lake.forgetting import Erasure
    from stdm.lake.store import Lake
    from stdm.pipeline import Request
    from stdm.warehouse import reader

    if sum(choice is not None for choice in (session, participant, match)) != 1:
        raise UsageError("Give one of --session, --participant and --match.")
    if match is not None and len(match.strip()) < _SHORTEST_MATCH:
        raise UsageError(f"--match needs at least {_SHORTEST_MATCH} characters.")
    place = Home.existing(home)
    with place.lock(), (lake := Lake.open(place)).connect() as con:
        erasure = Erasure(con, lake)
        if session is not None:
            erasure.add_session(session.strip())
        if participant is not None:
            erasure.add_participant(participant.strip())
        if match is not None:
            erasure.add_matching(match)
        erasure.close_over(lake.all_parts())
        if not (counts := erasure.row_counts()):
            say("Found nothing to erase.")
            return
        _show(erasure.sessions(), counts)
        _confirm(yes)
        origins = erasure.origins()
        erasure.remember()
        erasure.erase(lake.all_parts())
        lake.commit()
        lake.sweep()
    if published := reader.published(place):
        execute(place, Request(as_of=published.as_of, lands=False))
    say("Erased from the lake, the warehouse, held deliveries and rows set aside.")
    say("stdm cannot reach these copies:")
    for copy in [*(f"the source file {origin}" for origin in origins), *_ELSEWHERE]:
        say(f"  {copy}")


_ELSEWHERE = ("backups of this home, and files exported from it", "the rows in Salesforce")


def _show(sessions: list[str], counts: dict[str, int]) -> None:
    tables = ", ".join(f"{rows:,} in {name}" for name, rows in counts.items())
    say(f"Found {count(len(sessions), 'session')}, with rows: {tables}.")
    for session_id in sessions[:_MOST_LISTED]:
        say(f"  {session_id}")
    if len(sessions) > _MOST_LISTED:
        say(f"  ... and {len(sessions) - _MOST_LISTED:,} more")


def _confirm(yes: bool) -> None:
    if not yes and not (sys.stdin.isatty() and typer.confirm("Erase them for good?", err=True)):
        raise UsageError("Nothing was erased. Add --yes to erase them without being asked.")
