"""`stdm status`."""

from datetime import UTC, datetime

from stdm.cli.options import DEFAULT_HOME, AsOfOption, FormatOption, HomeOption
from stdm.cli.output import Format, print_rows, wrapped


def status(
    output: FormatOption = Format.TABLE, as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME
) -> None:
    """Show each agent's health, the last run, freshness, failed checks and rows set aside."""
    from stdm.home import Home
    from stdm.pipeline import health

    items = health.survey(Home.existing(home), as_of or datetime.now(UTC))
    if output is Format.TABLE:
        # People want the agents first. For programs, the other rows keep their places.
        items.sort(key=lambda item: item.kind != "agent")
        lines = [(item.kind, item.name, item.state, wrapped(item.detail)) for item in items]
        print_rows(["", "", "state", "detail"], lines, output)
    else:
        print_rows(health.Item._fields, items, output)
