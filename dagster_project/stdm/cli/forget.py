"""`stdm forget`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.console import say
from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.run import execute
from stdm.errors import UsageError
from stdm.wording import count

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.lake.store import Lake
    from stdm.warehouse.reader import Build

_SHORTEST_MATCH = 3
_MOST_LISTED = 20


def forget(
    session: Annotated[str | None, typer.Option(metavar="ID", help="A session's whole id.")] = None,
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
    from stdm.lake.forgetting import Erasure, keep_out
    from stdm.lake.store import Lake
    from stdm.pipeline import Request
    from stdm.warehouse import reader

    ways: dict[Callable[[Erasure, str], None], str | None] = {
        Erasure.add_session: session,
        Erasure.add_participant: participant,
        Erasure.add_matching: match,
    }
    given = [(add, text.strip()) for add, text in ways.items() if text is not None]
    if len(given) != 1:
        raise UsageError("Give one of --session, --participant and --match.")
    ((add, wanted),) = given
    if match is not None and len(match.strip()) < _SHORTEST_MATCH:
        raise UsageError(f"--match needs at least {_SHORTEST_MATCH} characters.")
    place = Home.existing(home)
    with place.lock(), (lake := Lake.open(place)).connect() as con:
        # First finish any erasure that was cut off, or that a restored lake has not had.
        keep_out(con, lake, [])
        erasure = Erasure(con, lake)
        add(erasure, wanted)
        erasure.close_over(lake.all_parts())
        counts, origins = erasure.row_counts(), erasure.origins()
        if counts:
            _show(erasure.sessions(), counts)
            _confirm(yes)
        else:
            if session:
                _require_whole_id(place, wanted)
            say("Found nothing to erase." + (" It will be kept out." if session and yes else ""))
        if counts or yes:
            erasure.remember()
            erasure.erase(lake.all_parts())
        lake.commit()
        lake.sweep()
        published = reader.published(place)
        needs_run = _is_left_downstream(lake, published)
    try:
        if needs_run:
            execute(place, Request(as_of=published.as_of if published else None, lands=False))
        if counts:
            say("Erased from the lake, the warehouse, held deliveries and rows set aside.")
    finally:
        if counts:
            _list_copies(origins, place.inbox)


def _require_whole_id(home: "Home", name: str) -> None:
    """`stdm session` takes the start of an id, but what is erased for good is not guessed at."""
    from stdm.troubleshoot.session import naming
    from stdm.warehouse import reader

    if reader.published(home):
        with reader.marts(home) as con:
            meant = [each for each in naming.fitting(con, name) if each != name]
        if meant:
            raise UsageError(f"Nothing was erased. Give a session's whole id: {', '.join(meant)}")


def _is_left_downstream(lake: "Lake", published: "Build | None") -> bool:
    """Whether what is built from the lake may still hold someone forgotten."""
    from stdm import last_run

    revision = lake.manifest.forgotten_revision
    if published is None:
        # Iceberg may have rows all the same: from a failed run, or from before a restore.
        return lake.home.settings.warehouse.is_trino
    # Iceberg's old files, the report and PostgreSQL follow the warehouse, if a run gets that far.
    last = last_run.load(lake.home)
    has_stopped_short = last is None or last.outcome != "published"
    return published.forgotten_revision != revision or (revision > 0 and has_stopped_short)


def _list_copies(origins: list[str], inbox: Path) -> None:
    say("stdm cannot reach these copies:")
    files = (f"the source file {origin}" for origin in origins if not origin.startswith("org:"))
    for copy in [*files, f"any other export of those days, as in {inbox}", *_ELSEWHERE]:
        say(f"  {copy}")


_ELSEWHERE = (
    "backups of this home, and files exported from it",
    "alert messages that named the session",
    "the rows in Salesforce",
)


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
