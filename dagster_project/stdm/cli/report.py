"""`stdm report`."""

from datetime import date
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.common.errors import UsageError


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
    period: Annotated[
        str | None,
        typer.Option(metavar="FIRST..LAST", help="The same, for a day or a range of days."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(help="That page, for one agent. By default, of its newest month."),
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="That page, for test traffic.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write the dashboards as one HTML file that works offline, and print its path."""
    from stdm.dashboards.report import refresh, write_dated
    from stdm.dashboards.report.query import Period
    from stdm.home import Home
    from stdm.metrics.query import parse_period

    if month and period:
        raise UsageError("Give --month or --period, not both.")
    days = Period.month_of(month) if month else Period(*parse_period(period)) if period else None
    if days and not 1970 < days.first.year <= days.last.year < 3000:
        raise UsageError("Give a period between the years 1971 and 2999.")
    place = Home.at(home)
    is_dated = days or agent or test
    print(write_dated(place, days, agent or None, is_test=test) if is_dated else refresh(place))
