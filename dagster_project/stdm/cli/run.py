"""`stdm run`, `stdm backfill` and `stdm rebuild`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, HomeOption
from stdm.common.errors import UsageError

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.pipeline.state import Request


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Export files or folders. With none, the inbox and the org."),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option(
            "--overwrite", help="Go back to these files' values, even if since corrected."
        ),
    ] = False,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Land new rows, check them, build the marts and publish them."""
    from stdm.home import Home
    from stdm.pipeline.state import Request
    from stdm.sources.files.discovery import require_existing

    require_existing(paths or [])
    if overwrite and not paths:
        raise UsageError("--overwrite needs the files to go back to: `stdm run --overwrite PATH`.")
    execute(Home.at(home), Request(tuple(paths or []), as_of, overwrites=overwrite))


def backfill(
    first: Annotated[datetime, typer.Argument(metavar="FROM", formats=["%Y-%m-%d"])],
    last: Annotated[datetime, typer.Argument(metavar="TO", formats=["%Y-%m-%d"])],
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Pull a range of UTC days, both ends included, and publish. Run it again to resume."""
    from stdm.home import Home
    from stdm.lake.pull_state import FIRST_DAY
    from stdm.pipeline.state import Request

    place, today = Home.at(home), datetime.now(UTC).date()
    if not place.settings.org.is_set_up:
        raise UsageError("No org is set up. Use `stdm init --org ALIAS`, or set STDM_ORG_URL.")
    if not FIRST_DAY <= first.date() <= last.date() <= today:
        raise UsageError(f"Give FROM and TO in that order, between {FIRST_DAY} and {today}.")
    execute(place, Request(as_of=as_of, lands=False, days=(first.date(), last.date())))


def rebuild(
    take_over: Annotated[
        bool,
        typer.Option(
            "--take-over",
            help="Replace the tables in PostgreSQL or Iceberg even if this home is behind them.",
        ),
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on without the rows of damaged lake files.")
    ] = False,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Build the warehouse again from the lake."""
    from stdm.home import Home
    from stdm.lake import damage
    from stdm.pipeline.state import Request

    place = Home.existing(home)
    if accept_loss:
        with place.lock():
            damage.accept_losses(place)
    request = Request(as_of=as_of, lands=False, rebuilds=True, takes_over=take_over)
    execute(place, request)


def execute(home: "Home", request: "Request") -> None:
    from stdm.alerts import watch
    from stdm.lake.store import Lake
    from stdm.pipeline.state import begin
    from stdm.warehouse import preparse
    from stdm.warehouse.project import Project

    with watch.starting(home):
        # A wrong setting or a newer release's home is refused before anything slow.
        home.bulk_config()
        Lake.open(home)
    with begin(Project(home), request) as run:
        with preparse.in_background(home):
            from stdm import defs
        defs.execute(run)
