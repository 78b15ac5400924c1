"""`stdm intents`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from stdm.cli.findings import matching_traffic
from stdm.cli.options import (
    DEFAULT_HOME,
    AgentOption,
    FormatOption,
    HomeOption,
    PeriodOption,
    TestOption,
    VersionOption,
)
from stdm.cli.output import Format, print_records, print_rows, say, wrapped

if TYPE_CHECKING:
    from stdm.troubleshoot.intents import Intent, Ranking

_MOST_ROWS, _MOST_WITH_EXAMPLES = 25, 5


def intents(
    agent: AgentOption = None,
    version: VersionOption = None,
    channel: Annotated[str | None, typer.Option(help="The channel, as the boards name it.")] = None,
    period: PeriodOption = None,
    test: TestOption = False,
    sort: Annotated[
        Literal["failing", "volume", "escalation", "abandonment", "quality", "trend"],
        typer.Option(help="The worst, the largest or the fastest growing first."),
    ] = "failing",
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Rank what users ask for, and show which of it the agent fails at."""
    from msgspec.structs import asdict

    from stdm.home import Home
    from stdm.lake import damage
    from stdm.metrics import Filter
    from stdm.metrics.query import parse_period
    from stdm.troubleshoot.intents import Intent, rank
    from stdm.warehouse import reader

    days = parse_period(period) if period else None
    where = Filter(agent, version, channel, days, is_test=None if test else False)
    place = Home.at(home)
    with reader.marts(place) as con:
        ranking = rank(con, damage.open_to_read(place), matching_traffic(con, where), sort)
    if ranking.note and ranking.rows:
        say(ranking.note)
    if output is Format.TABLE:
        _show(ranking)
        return
    rows = [asdict(each) | {"by": ranking.by} for each in ranking.rows]
    for row in rows if output is Format.CSV else ():
        row["examples"] = " ".join(example.session_id for example in row["examples"])
    print_records(["by", *Intent.__struct_fields__], rows, output)


def _show(ranking: "Ranking") -> None:
    if not (shown := ranking.rows[:_MOST_ROWS]):
        say("No requests.")
        return
    names = ["requests", "failed", "escalated", "abandoned", "quality", "trend", ""]
    print_rows([ranking.by, *names], map(_line, shown), Format.TABLE)
    marked = [each for each in ranking.rows if each.marks] or shown[:1]
    for each in marked[:_MOST_WITH_EXAMPLES]:
        print()
        examples = (
            (one.session_id, "\n".join(wrapped(t) for t in (one.request, one.reason) if t))
            for one in each.examples
        )
        print_rows([each.name, ", ".join(each.marks)], examples, Format.TABLE)
    if len(ranking.rows) > len(shown):
        say(f"\nThese are the first {len(shown)} of {len(ranking.rows):,}. --format csv has all.")
    say("\nA request failed if it was the last of an escalated or abandoned session.")
    say(f"`stdm sessions --{ranking.by} NAME` lists its sessions, and `stdm session ID` shows one.")


def _line(each: "Intent") -> tuple[object, ...]:
    rates = (each.failure_rate, each.escalation_rate, each.abandonment_rate)
    return (
        each.name,
        each.request_count,
        *(None if rate is None else f"{rate:6.1%}" for rate in rates),
        each.quality_score and f"{each.quality_score:.1f}",
        each.trend,
        ", ".join(each.marks),
    )
