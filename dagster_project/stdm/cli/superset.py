"""`stdm superset`."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say
from stdm.common.errors import UsageError

app = typer.Typer(rich_markup_mode=None)


class Database(StrEnum):
    DUCKDB = "duckdb"
    POSTGRES = "postgres"
    TRINO = "trino"


@app.callback(invoke_without_command=True)
def superset(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to serve on.")] = 8088,
    env: Annotated[
        Path | None,
        typer.Option(
            envvar="STDM_SUPERSET_ENV",
            help="Where to install Superset. Homes can share it.  [default: HOME/.cache/superset]",
        ),
    ] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Install Superset and serve the dashboards on this machine, until stopped."""
    if context.invoked_subcommand:
        # So that `stdm superset --home X export` does not quietly export another home.
        context.default_map = {context.invoked_subcommand: {"home": home}}
        return

    from stdm.cli.serving import require_free, until_signalled
    from stdm.dashboards.superset.server import HOST, USER, Server
    from stdm.home import Home

    served = Home.existing(home)
    server = Server(served)
    folder = env.expanduser().resolve() if env else served.cache / "superset"
    require_free(HOST, port)
    with until_signalled(), server.running(folder, port) as process:
        say(f"Superset is at http://{HOST}:{port}/dashboard/list/")
        say(f"Sign in as {USER}, with the password in {server.password_file}")
        # Only to a terminal: anything else may be a log.
        if sys.stderr.isatty():
            say(f"which is {server.password_file.read_text(encoding='utf-8')}")
        say("Ctrl-C stops.")
        raise server.failure(process.wait())
    say("Stopped.")


@app.command()
def export(
    path: Annotated[Path, typer.Argument(help="The ZIP file to write.")],
    database: Annotated[
        Database | None,
        typer.Option(help="What Superset will read.  [default: postgres if it is set up]"),
    ] = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write the dashboards as a bundle, for a Superset that you already have."""
    from stdm.dashboards.superset import bundle, connection
    from stdm.home import Home

    source = Home.existing(home)
    url = os.environ.get("STDM_POSTGRES_URL")
    if path.suffix.lower() != ".zip":
        raise UsageError(
            f"Superset imports ZIP files. Name one, such as {path.stem or 'stdm'}.zip."
        )
    if database is Database.POSTGRES and not url:
        raise UsageError("Set STDM_POSTGRES_URL to the database that the marts are published to.")
    engine = source.settings.warehouse.engine
    if database not in (None, Database.POSTGRES, engine):
        raise UsageError(f"This home's marts are built on {engine}, not on {database}.")
    if url and database != engine:
        target = connection.to_postgres(url, source.settings.postgres.schema)
    else:
        target = connection.to_home(source)
    path.write_bytes(bundle.pack(source, target))
    say(f"Wrote {path}, which reads {target.uri}")
