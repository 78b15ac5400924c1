"""`stdm run`, `stdm backfill` and `stdm rebuild`."""

import atexit
import gc
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, HomeOption
from stdm.errors import UsageError

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.pipeline import Request


def run(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Export files or folders. With none, the inbox and the org."),
    ] = None,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Land new rows, check them, build the marts and publish them."""
    from stdm.home import Home
    from stdm.pipeline import Request
    from stdm.sources.files.finding import require_existing

    require_existing(paths or [])
    execute(Home.at(home), Request(tuple(paths or []), as_of))


def backfill(
    first: Annotated[datetime, typer.Argument(metavar="FROM", formats=["%Y-%m-%d"])],
    last: Annotated[datetime, typer.Argument(metavar="TO", formats=["%Y-%m-%d"])],
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Pull a range of UTC days, both ends included, and publish. Run it again to resume."""
    from stdm.home import Home
    from stdm.lake.pulling import FIRST_DAY
    from stdm.pipeline import Request

    place, today = Home.at(home), datetime.now(UTC).date()
    if not place.settings.org.is_set_up:
        raise UsageError("No org is set up. Use `stdm init --org ALIAS`, or set STDM_ORG_URL.")
    if not FIRST_DAY <= first.date() <= last.date() <= today:
        raise UsageError(f"Give FROM and TO in that order, between {FIRST_DAY} and {today}.")
    execute(place, Request(as_of=as_of, lands=False, days=(first.date(), last.date())))


def rebuild(as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME) -> None:
    """Build the warehouse again from the lake."""
    from stdm.home import Home
    from stdm.pipeline import Request

    execute(Home.existing(home), Request(as_of=as_of, lands=False, rebuilds=True))


def execute(home: "Home", request: "Request") -> None:
    # Dagster, dbt and Great Expectations make a million lasting objects. Searching them for
    # garbage, over and over and once more on exit, would take a quarter of a small run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)

    from stdm.alerts import watch
    from stdm.lake.store import Lake
    from stdm.quality import expectations
    from stdm.warehouse import preparse

    with watch.starting(home):
        # A wrong setting or a newer release's home is refused before the slow imports.
        home.bulk_config()
        Lake.open(home)
        home.create()

    with preparse.meanwhile(home):
        from stdm.defs import launch

        if request.lands:
            expectations.load()

    launch.execute(home, request)
