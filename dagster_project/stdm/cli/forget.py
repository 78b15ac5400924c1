"""`stdm forget`."""

import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say
from stdm.cli.run import execute
from stdm.common.errors import UsageError
from stdm.common.wording import count

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.lake.erasure_preview import Preview
    from stdm.lake.matching import Phrase
    from stdm.pipeline.erasure import Erasure
    from stdm.pipeline.erasure.leftovers import Leftover

_ELSEWHERE = (
    "any other export of those days",
    "backups of this home, and files exported from it",
    "alert messages that were already sent",
    "the rows in Salesforce",
)


def forget(
    session: Annotated[str | None, typer.Option(metavar="ID", help="A session's whole id.")] = None,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="A user's id: their sessions and requests.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Every session with these whole words, in any case."),
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Also match inside longer words and addresses.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Erase a session or a person for good, also from later deliveries."""
    from stdm.home import Home
    from stdm.lake.matching import Phrase
    from stdm.pipeline.erasure import By, Erasure

    ways = {By.SESSION: session, By.PARTICIPANT: participant, By.MATCH: match}
    given = [(by, text.strip()) for by, text in ways.items() if text is not None]
    if len(given) != 1 or not given[0][1]:
        raise UsageError("Give one of --session, --participant and --match, with a value.")
    if partial and match is None:
        raise UsageError("--partial goes only with --match.")
    ((by, text),) = given
    erasure = Erasure(Home.existing(home), by, Phrase(text, is_partial=partial))
    try:
        leftovers = erasure.carry_out(lambda found: _ask(found, yes=yes), execute, _drop_runs)
        _show_leftovers(erasure, leftovers)
    finally:
        if erasure.origins is not None:
            say("stdm cannot reach these copies:")
            for copy in [*(f"the source file {each}" for each in erasure.origins), *_ELSEWHERE]:
                say(f"  {copy}")


def _ask(found: "Preview", *, yes: bool) -> bool:
    if found.row_counts:
        _show(found)
    else:
        say("Found nothing to erase in the lake.")
    if found.partial_row_count:
        say(
            f"Left out: {count(found.partial_session_count, 'session')} "
            f"({count(found.partial_row_count, 'row')}) where the text is only part of a longer "
            "word or address. Add --partial to take those too."
        )
    if yes or not found.row_counts:
        return yes
    if not (sys.stdin.isatty() and typer.confirm("Erase them for good?", err=True)):
        raise UsageError("Nothing was erased. Add --yes to erase them without being asked.")
    return True


def _show(found: "Preview") -> None:
    tables = ", ".join(f"{rows:,} in {name}" for name, rows in found.row_counts.items())
    say(f"Found {count(found.session_count, 'session')}, with rows: {tables}.")
    for each in found.listed:
        cells = each.day or "no date", each.agent or "unknown agent", each.user or "unknown user"
        say("  ".join(["", each.session_id, *map(str, cells)]))
        if each.excerpt:
            say(f"    {each.excerpt}")
    if more := found.session_count - len(found.listed):
        say(f"  ... and {more:,} more")
    for excerpt in found.loose_excerpts:
        say(f"    {excerpt}")
    if found.user_count:
        users = count(found.user_count, "different user" if found.user_count > 1 else "user")
        others = f" The user of {count(found.anonymous_count, 'session')} is not known."
        say(f"That is {users}." + (others if found.anonymous_count else ""))
    elif found.session_count:
        say("How many users that is, is not known: the sessions name none.")


def _show_leftovers(erasure: "Erasure", leftovers: list["Leftover"]) -> None:
    home, quoted = erasure.home, f'"{erasure.phrase.text}"'
    holding = [each for each in leftovers if not each.is_unreadable]
    unread = [each for each in leftovers if each.is_unreadable]
    if holding:
        say(f"Searched {home.root}. {quoted} is still in:")
    else:
        say(f"Searched {home.root}: no {'other ' if unread else ''}file holds {quoted}.")
    for each in holding:
        say(f"  {each.path}" + (f" ({', '.join(each.inside)})" if each.inside else ""))
    if unread:
        say("Could not look inside:")
    for each in unread:
        say(f"  {each.path}")
    paths = [each.path for each in holding]
    if paths and not erasure.is_agreed:
        say("Add --yes to clean the files that stdm wrote.")
    if _any_under(paths, home.dbt):
        say(
            "stdm does not edit your dbt files, and each run copies them into the warehouse and "
            ".cache/. Take it out of them, and repeat this command."
        )
    if _any_under(paths, home.inbox):
        say("stdm does not edit the inbox. Delete those files once their rows are admitted.")
    if _any_under(paths, home.lake) and erasure.is_agreed:
        say("In the lake it is in an id, a file's name, or rows that were not chosen.")


def _any_under(paths: list[Path], folder: Path) -> bool:
    return any(path.is_relative_to(folder) for path in paths)


def _drop_runs(home: "Home", run_ids: Collection[str], phrase: "Phrase") -> None:
    from stdm.defs.instance import Instance

    Instance(home).erase_runs(run_ids, phrase)
