"""`stdm deliveries`."""

from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, FormatOption, HomeOption
from stdm.cli.output import Format, print_rows, say, wrapped
from stdm.cli.run import execute
from stdm.common.errors import UsageError

if TYPE_CHECKING:
    from stdm.lake.manifest import Delivery
    from stdm.lake.store import Lake

app = typer.Typer(help="What landed, and what is held.", rich_markup_mode=None)

Number = Annotated[int, typer.Argument(help="The held delivery's number.")]
Limit = Annotated[int, typer.Option(min=1, help="How many of the newest to show.")]


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context, output: FormatOption = Format.TABLE, home: HomeOption = DEFAULT_HOME
) -> None:
    if context.invoked_subcommand is None:
        list_deliveries(output=output, home=home)
    else:
        # `deliveries --home X accept 3` must not act on another home.
        context.default_map = {context.invoked_subcommand: {"home": home, "output": output}}


@app.command("list")
def list_deliveries(
    limit: Limit = 20, output: FormatOption = Format.TABLE, home: HomeOption = DEFAULT_HOME
) -> None:
    """List the newest deliveries, and every one that is held."""
    from stdm.home import Home
    from stdm.lake.manifest import Verdict
    from stdm.lake.store import Lake

    def cause(delivery: "Delivery") -> str:
        text = "\n".join(delivery.messages(Verdict.BLOCKED))
        return wrapped(text, 60) if output is Format.TABLE else text

    lake = Lake.open(Home.existing(home))
    shown = {
        d.number: d for d in (*islice(lake.deliveries(), limit), *lake.manifest.open_deliveries)
    }
    names = ["delivery", "landed_at", "status", "files", "rows", "new_rows", "set_aside", "cause"]
    rows = (
        (
            number,
            delivery.landed_at,
            delivery.status.value,
            len(delivery.sources),
            sum(source.rows for source in delivery.sources),
            sum(source.new_rows for source in delivery.sources),
            sum(source.set_aside for source in delivery.sources),
            cause(delivery),
        )
        for number, delivery in sorted(shown.items(), reverse=True)
    )
    print_rows(names, rows, output)


@app.command()
def accept(number: Number, as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME) -> None:
    """Admit a held delivery despite its checks, and publish. Unreadable files stay out."""
    from stdm.home import Home
    from stdm.lake.manifest import Status
    from stdm.lake.store import Lake
    from stdm.pipeline.state import Request
    from stdm.quality import data_docs

    place = Home.existing(home)
    with place.lock():
        lake = Lake.open(place)
        _held(lake, number).status = Status.PASSED
        lake.commit()
        data_docs.render(lake)
    execute(place, Request(as_of=as_of, lands=False))


@app.command()
def discard(number: Number, home: HomeOption = DEFAULT_HOME) -> None:
    """Let a held delivery's rows go. Its files are not touched."""
    from stdm.home import Home
    from stdm.lake import admission
    from stdm.lake.manifest import Status
    from stdm.lake.store import Lake
    from stdm.pipeline import status
    from stdm.quality import data_docs

    place = Home.existing(home)
    with place.lock():
        lake = Lake.open(place)
        admission.close(lake, _held(lake, number), Status.DISCARDED)
        lake.commit()
        lake.sweep()
        data_docs.render(lake)
        status.publish(place, datetime.now(UTC))
    say(f"Discarded delivery {number}.")


def _held(lake: "Lake", number: int) -> "Delivery":
    for delivery in lake.manifest.held:
        if delivery.number == number:
            return delivery
    raise UsageError(f"Delivery {number} is not held. `stdm deliveries` lists those that are.")
