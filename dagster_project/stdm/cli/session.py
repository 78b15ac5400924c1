"""`stdm session`."""

import os
import shutil
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import Format, print_records, say
from stdm.common.errors import UsageError

if TYPE_CHECKING:
    from stdm.troubleshoot.session.model import Session


class View(StrEnum):
    TABLE = "table"
    JSON = "json"
    MARKDOWN = "markdown"
    CSV = "csv"


def session(
    name: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A session's id, the start of one, or a messaging session's id."
        ),
    ],
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Add the model's prompts and responses.")
    ] = False,
    redact: Annotated[
        bool, typer.Option("--redact", help="Mask all text, values and people's ids.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="PATH", dir_okay=False, help="Write one offline page.")
    ] = None,
    output: Annotated[View, typer.Option("--format", help="How to print it.")] = View.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Show a conversation turn by turn: messages, steps, errors, variables and tokens."""
    from stdm.home import Home
    from stdm.troubleshoot.session import reading, redaction

    if html and output is not View.TABLE:
        raise UsageError("--html writes a page and --format prints. Give one of them.")
    if html and not html.parent.is_dir():
        raise UsageError(f"There is no folder {html.parent} to write the page in.")
    sessions = reading.read(Home.at(home), name.strip(), with_prompts=prompts)
    if redact:
        sessions = [redaction.redacted(each) for each in sessions]
    if html:
        _write_page(sessions, html)
    else:
        _print(sessions, output)
    if output in (View.JSON, View.CSV):
        for note in dict.fromkeys(note for each in sessions for note in each.notes):
            say(note)


def _write_page(sessions: list["Session"], path: Path) -> None:
    from stdm.troubleshoot.session import page

    # Like the lake that its text comes from, a new page is for its owner alone.
    path.touch(mode=0o600)
    path.write_text(page.render(sessions), encoding="utf-8")
    say(f"Wrote {path}.")


def _print(sessions: list["Session"], output: View) -> None:
    from stdm.troubleshoot.session import markdown, records, terminal

    match output:
        case View.TABLE:
            timelines = (terminal.render(s, shutil.get_terminal_size().columns) for s in sessions)
            # Left to itself, `echo` keeps our colours only for a terminal.
            typer.echo("\n\n".join(timelines), color=False if os.getenv("NO_COLOR") else None)
        case View.MARKDOWN:
            print("\n\n".join(map(markdown.render, sessions)))
        case View.JSON:
            print(records.as_json(sessions))
        case View.CSV:
            print_records(records.EVENT_COLUMNS, records.events(sessions), Format.CSV)
