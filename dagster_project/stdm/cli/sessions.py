"""`stdm sessions`."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption, parse_time
from stdm.cli.output import Format, print_records, print_rows, say
from stdm.common.errors import UsageError


class Outcome(StrEnum):
    ESCALATED = "escalated"
    UNENGAGED = "unengaged"
    DEFLECTED = "deflected"
    ABANDONED = "abandoned"
    AMBIGUOUS = "ambiguous"


def _parse_end(text: str) -> datetime:
    """A bare date stands for the whole of that day."""
    return parse_time(text) + timedelta(days=len(text) <= len("2026-10-06"))


def _option(metavar: str, description: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=description, **more)


def sessions(
    since: Annotated[
        datetime | None, _option("TIME", "Active then or later. UTC.", parser=parse_time)
    ] = None,
    until: Annotated[
        datetime | None, _option("TIME", "Started before then, or by that day.", parser=_parse_end)
    ] = None,
    agent: Annotated[str | None, _option("NAME", "The agent's API name.")] = None,
    participant: Annotated[str | None, _option("ID", "A participant's Salesforce id.")] = None,
    text: Annotated[str | None, _option("WORDS", "Part of any text, in any case.")] = None,
    topic: Annotated[str | None, _option("NAME", "A topic that a turn was in.")] = None,
    action: Annotated[str | None, _option("NAME", "An action that ran.")] = None,
    error: Annotated[str | None, _option("WORDS", "Part of an error or of its pattern.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="With any error.")] = False,
    outcome: Annotated[Outcome | None, typer.Option(case_sensitive=False)] = None,
    thumbs_down: Annotated[bool, typer.Option("--thumbs-down", help="With bad feedback.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many of the newest to show.")] = 20,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Find conversations, the newest first. `stdm session ID` shows one."""
    from stdm.home import Home
    from stdm.lake import damage
    from stdm.troubleshoot import search
    from stdm.warehouse import reader

    if since and until and since >= until:
        raise UsageError("--since must be earlier than --until.")
    if "" in (agent, participant, text and text.strip(), topic, action, error):
        raise UsageError("A filter is empty, so every session would match. Give it a value.")
    wanted = search.Search(
        since=since,
        until=until,
        agent=agent,
        participant=participant,
        text=text,
        topic=topic,
        action=action,
        error=error,
        has_failed=failed,
        outcome=outcome,
        has_thumbs_down=thumbs_down,
    )
    place = Home.at(home)
    with reader.marts(place) as con:
        found, total = search.find(con, damage.open_to_read(place), wanted, limit)
    if output is not Format.TABLE:
        print_records(search.COLUMNS, found, output)
    elif found:
        names = ["session", "started (UTC)", "agent", "turns", "errors", "outcome", ""]
        print_rows(names, map(_line, found), output)
    if not found:
        say("No session matches.")
    elif total > len(found):
        say(f"These are the newest {len(found):,} of {total:,}. --limit shows more.")


def _line(session: dict[str, Any]) -> tuple[object, ...]:
    marks = {"test": session["is_test"], "thumbs-down": session["thumbs_down_count"]}
    return (
        session["session_id"],
        session["started_at"] and f"{session['started_at']:%Y-%m-%d %H:%M}",
        session["agent_name"],
        session["turn_count"],
        session["error_count"],
        session["outcome"],
        ", ".join(mark for mark, applies in marks.items() if applies),
    )
