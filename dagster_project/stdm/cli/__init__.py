"""The `stdm` command. Commands import what they need when they run, so that reading is quick."""

import atexit
import gc
import sys

import typer

from stdm.cli import (
    alerts,
    compare,
    dbt,
    deliveries,
    demo,
    doctor,
    export,
    findings,
    forget,
    init,
    intents,
    metabase,
    pages,
    report,
    run,
    session,
    sessions,
    sql,
    status,
    superset,
    up,
)
from stdm.cli.output import report_to_console, say
from stdm.common.errors import StdmError

app = typer.Typer(
    help="A metrics warehouse for Salesforce Agentforce. New here? Try `stdm demo`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    init.init,
    doctor.doctor,
    run.run,
    up.up,
    status.status,
    sql.sql,
    sessions.sessions,
    session.session,
    findings.findings,
    intents.intents,
    compare.compare,
    report.report,
    metabase.metabase,
    export.export,
    run.backfill,
    run.rebuild,
    forget.forget,
):
    app.command()(command)
app.command("open")(pages.open_pages)
app.command(context_settings=dbt.CONTEXT)(dbt.dbt)
app.add_typer(deliveries.app, name="deliveries")
app.add_typer(superset.app, name="superset")
app.add_typer(alerts.app, name="alerts")


def main() -> None:
    # Our libraries make up to a million lasting objects. Searching them for garbage, over and over
    # and once more on exit, would take a quarter of a small run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    report_to_console()
    try:
        app(prog_name="stdm")
    except StdmError as error:
        say(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"Could not read or write a file: {error}")
        sys.exit(1)
