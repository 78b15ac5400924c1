"""`stdm doctor`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import typer

from stdm.cli.options import DEFAULT_HOME, AsOfOption, FormatOption, HomeOption
from stdm.cli.output import Format, print_rows, wrapped

if TYPE_CHECKING:
    from stdm.home import Home
    from stdm.pipeline.doctor import Diagnosis


def doctor(
    output: FormatOption = Format.TABLE, as_of: AsOfOption = None, home: HomeOption = DEFAULT_HOME
) -> None:
    """Check an org's set-up, from sign-in to recent rows, and say what to fix."""
    from stdm.home import Home

    examine(Home.at(home), output, as_of)


def examine(home: "Home", output: Format, as_of: datetime | None = None) -> "Diagnosis":
    """Print the findings, and end the command if one of them would stop a run."""
    from stdm.pipeline.doctor import Finding, diagnose

    diagnosis = diagnose(home, as_of or datetime.now(UTC))
    rows = [
        (step, state.value, wrapped(detail, 72) if output is Format.TABLE else detail)
        for step, state, detail in diagnosis.findings
    ]
    print_rows(Finding._fields, rows, output)
    if diagnosis.exit_status:
        raise typer.Exit(diagnosis.exit_status)
    return diagnosis
