"""`stdm alerts`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, FormatOption, HomeOption, parse_time
from stdm.cli.output import Format, print_records, say, wrapped
from stdm.common.errors import StdmError, UsageError
from stdm.common.wording import minute

app = typer.Typer(help="Incidents and their rules.", rich_markup_mode=None)

Until = Annotated[
    datetime,
    typer.Option(parser=parse_time, metavar="TIME", help="UTC unless it says. The past lifts it."),
]


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context,
    output: FormatOption = Format.TABLE,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    if context.invoked_subcommand is None:
        list_incidents(output, as_of, home)
    else:
        given = {"home": home, "output": output, "as_of": as_of and as_of.isoformat()}
        context.default_map = {context.invoked_subcommand: given}


@app.command("list")
def list_incidents(
    output: FormatOption = Format.TABLE, as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME
) -> None:
    """List incidents: the open ones, then the newest."""
    from stdm.alerts import mart
    from stdm.alerts.ledger import Ledger
    from stdm.home import Home

    _print(mart.rows(Ledger.load(Home.existing(home)), as_of or datetime.now(UTC)), output)


@app.command("test")
def send_sample(home: HomeOption = DEFAULT_HOME) -> None:
    """Send a sample message to each URL in STDM_ALERT_URLS."""
    from stdm.alerts import messages, receivers
    from stdm.home import Home

    place = Home.at(home)
    if receivers.is_demo(place):
        raise UsageError("A demo sends nothing. Name another home with --home.")
    failures = {each.name: each.send(messages.SAMPLE) for each in receivers.configured(place)}
    if not failures:
        raise UsageError(f"Set {receivers.VARIABLE} first. docs/alerts.md has examples.")
    for name, failure in failures.items():
        say(f"Not sent to {name}: {failure}." if failure else f"Sent to {name}.")
    if any(failures.values()):
        raise typer.Exit(StdmError.exit_status)


@app.command()
def silence(
    until: Until,
    incident: Annotated[str | None, typer.Argument(help="An incident's id.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's incidents.")] = None,
    rule: Annotated[str | None, typer.Option(help="Only this rule's incidents.")] = None,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Mute an incident, an agent or a rule until a time. With none named, mute everything."""
    from stdm.alerts import silencing
    from stdm.alerts.ledger import Silence
    from stdm.home import Home

    now = as_of or datetime.now(UTC)
    asked = Silence(until, incident, agent, rule)
    in_force = silencing.add(Home.existing(home), asked, now)
    if until > now:
        say(f"Silenced {asked.subject} until {minute(until)}.")
        return
    say(f"{minute(until)} is past, so the silence set for {asked.subject}, if any, is lifted.")
    for other in in_force:
        say(f"Still silenced: {other.subject}, until {minute(other.until)}.")


@app.command()
def backtest(
    file: Annotated[
        Path | None, typer.Argument(help="A CSV file of timestamp,value. It needs no home.")
    ] = None,
    output: FormatOption = Format.TABLE,
    as_of: AsOfOption = None,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Show what the rules would have found in the home's history, or in one series."""
    from stdm.alerts import backtesting
    from stdm.home import Home

    if file:
        print_records(backtesting.SERIES_COLUMNS, backtesting.of_file(file), output)
    else:
        _print(backtesting.of_home(Home.existing(home), as_of or datetime.now(UTC)), output)


def _print(rows: list[dict[str, object]], output: Format) -> None:
    from stdm.alerts.mart import COLUMNS

    if output is not Format.TABLE:
        print_records(list(COLUMNS), rows, output)
        return
    for row in rows:
        if isinstance(until := row["silenced_until"], datetime):
            row["status"] = f"{row['status']}, silenced until\n{minute(until)}"
        if isinstance(first_at := row["first_at"], datetime):
            row["first_at"] = minute(first_at)
        cause = f"\nLikely cause: {row['cause']}" if row["cause"] else ""
        row["summary"] = wrapped(f"{row['summary']}{cause}", 60)
    print_records(["incident_id", "status", "agent_name", "first_at", "summary"], rows, output)
