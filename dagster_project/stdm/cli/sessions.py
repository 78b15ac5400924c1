"""`stdm sessions`."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any, Literal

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
    version: Annotated[str | None, _option("NAME", "The agent's version, such as v3.")] = None,
    channel: Annotated[str | None, _option("NAME", "The channel, as the boards name it.")] = None,
    participant: Annotated[str | None, _option("ID", "A participant's Salesforce id.")] = None,
    text: Annotated[str | None, _option("WORDS", "Part of any text, in any case.")] = None,
    topic: Annotated[str | None, _option("NAME", "A topic that a turn was in.")] = None,
    intent: Annotated[str | None, _option("NAME", "An intent that `stdm intents` lists.")] = None,
    action: Annotated[str | None, _option("NAME", "An action that ran.")] = None,
    error: Annotated[str | None, _option("WORDS", "Part of an error or of its pattern.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="With any error.")] = False,
    outcome: Annotated[Outcome | None, typer.Option(case_sensitive=False)] = None,
    thumbs_down: Annotated[bool, typer.Option("--thumbs-down", help="With bad feedback.")] = False,
    finding: Annotated[str | None, _option("NAME", "A fault that `stdm findings` lists.")] = None,
    slower_than: Annotated[
        float | None, _option("SECONDS", "With a longer wait for a reply.", min=0, max=1e9)
    ] = None,
    sort: Annotated[
        Literal["time", "wait", "cost"], typer.Option(help="The newest, slowest or dearest first.")
    ] = "time",
    limit: Annotated[int, typer.Option(min=1, help="How many to show.")] = 20,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Find conversations. `stdm session ID` shows one."""
    from stdm.home import Home
    from stdm.lake import damage
    from stdm.metrics import Filter
    from stdm.troubleshoot import search
    from stdm.troubleshoot.findings import ADVICE
    from stdm.warehouse import reader

    if since and until and since >= until:
        raise UsageError("--since must be earlier than --until.")
    given = (agent, version, channel, participant, topic, intent, action)
    if "" in (*given, text and text.strip(), error):
        raise UsageError("A filter is empty, so every session would match. Give it a value.")
    if finding is not None and finding.lower() not in ADVICE:
        raise UsageError(f"There is no finding {finding!r}. There are: {', '.join(ADVICE)}.")
    wanted = search.Search(
        Filter(agent, version, channel, is_test=None),
        since=since,
        until=until,
        participant=participant,
        text=text,
        topic=topic,
        intent=intent,
        action=action,
        error=error,
        has_failed=failed,
        outcome=outcome,
        has_thumbs_down=thumbs_down,
        finding=finding,
        slower_than_ms=None if slower_than is None else round(slower_than * 1000),
    )
    place = Home.at(home)
    with reader.marts(place) as con:
        found, total = search.find(con, damage.open_to_read(place), wanted, limit, order=sort)
    if output is not Format.TABLE:
        print_records(search.COLUMNS, found, output)
    elif found:
        names = [
            "session",
            "started (UTC)",
            "agent",
            "turns",
            "errors",
            "longest wait",
            "outcome",
            "",
        ]
        print_rows(names, map(_line, found), output)
    if not found:
        say("No session matches.")
    elif total > len(found):
        say(f"These are the first {len(found):,} of {total:,}. --limit shows more.")


def _line(session: dict[str, Any]) -> tuple[object, ...]:
    marks = {"test": session["is_test"], "thumbs-down": session["thumbs_down_count"]}
    return (
        session["session_id"],
        session["started_at"] and f"{session['started_at']:%Y-%m-%d %H:%M}",
        session["agent_name"],
        session["turn_count"],
        session["error_count"],
        None if (wait := session["longest_wait_ms"]) is None else f"{wait / 1000:.1f} s",
        session["outcome"],
        ", ".join(mark for mark, applies in marks.items() if applies),
    )
