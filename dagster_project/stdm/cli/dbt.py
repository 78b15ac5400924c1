"""`stdm dbt`."""

from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption

# Every option but ours is dbt's, and so is --help after a command.
CONTEXT = {"ignore_unknown_options": True, "help_option_names": []}


def dbt(
    context: typer.Context,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="ARGS...", help="Such as: build --select my_model")
    ] = None,
    days: Annotated[
        str | None,
        typer.Option(metavar="PERIOD", help="A day, a month or FIRST..LAST.  [default: all]"),
    ] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Run any dbt command on a scratch copy, with your own models. It never publishes."""
    if not arguments or arguments == ["--help"]:
        print(context.get_help())
        return

    from stdm.home import Home
    from stdm.metrics.query import parse_period
    from stdm.warehouse import sandbox

    period = None if days is None else parse_period(days)
    raise typer.Exit(sandbox.run(Home.existing(home), arguments, period))
