"""`stdm report`."""

from datetime import date
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption


def _parse_month(text: str) -> date:
    try:
        month = date.fromisoformat(f"{text}-01")
    except ValueError:
        month = None
    if month is None or not 1970 < month.year < 9999:
        raise typer.BadParameter(f"write {text!r} as a year and a month, such as 2026-11")
    return month


def report(
    month: Annotated[
        date | None,
        typer.Option(
            parser=_parse_month, metavar="YYYY-MM", help="Write a printable page for this month."
        ),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="That page, for one agent. Without --month, its newest month."),
    ] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write the dashboards as one HTML file that works offline, and print its path."""
    from stdm.dashboards.report import refresh, write_month
    from stdm.home import Home

    place = Home.at(home)
    print(write_month(place, month, agent or None) if month or agent else refresh(place))
