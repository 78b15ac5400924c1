"""`stdm run` and `stdm rebuild`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, HomeOption

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.pipeline import Request


def run(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Export files or folders. With none, the inbox.")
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


def rebuild(as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME) -> None:
    """Build the warehouse again from the lake."""
    from stdm.home import Home
    from stdm.pipeline import Request

    execute(Home.existing(home), Request(as_of=as_of, lands=False, rebuilds=True))


def execute(home: "Home", request: "Request") -> None:
    from stdm.lake.store import Lake

    # A wrong setting or a newer release's home is refused before the slow imports.
    home.bulk_config()
    Lake.open(home)
    home.create()

    from stdm.defs import launch

    launch.execute(home, request)
