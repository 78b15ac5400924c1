"""`stdm metabase`."""

from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say


def metabase(
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace what was edited in Metabase.")
    ] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Create or update the dashboards in the Metabase at STDM_METABASE_URL."""
    from stdm.dashboards.metabase.install import install
    from stdm.home import Home

    say(f"The dashboards are at {install(Home.at(home), overwrites=overwrite)}")
