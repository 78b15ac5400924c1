"""Options that several commands share."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from stdm.cli.output import Format

DEFAULT_HOME = Path("data")


def parse_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"write {text!r} as 2026-10-06 or 2026-10-06T05:00:00Z") from None
    if not 1970 <= time.year < 3000:
        raise typer.BadParameter(f"{text!r} is not between the years 1970 and 2999")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


HomeOption = Annotated[
    Path, typer.Option("--home", envvar="STDM_HOME", help="The folder of one org's data.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print rows.")]
AgentOption = Annotated[str | None, typer.Option(help="The agent's API name.")]
VersionOption = Annotated[str | None, typer.Option(help="The agent's version, such as v3.")]
PeriodOption = Annotated[
    str | None, typer.Option(help="2026-11, 2026-11-03 or 2026-11-01..2026-11-07.")
]
TestOption = Annotated[bool, typer.Option("--test", help="Count test traffic too.")]
AsOfOption = Annotated[
    datetime | None,
    typer.Option(
        "--as-of", parser=parse_time, metavar="TIME", help="Stands in for now. UTC unless it says."
    ),
]
