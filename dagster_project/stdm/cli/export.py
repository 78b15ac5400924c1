"""`stdm export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say
from stdm.common.wording import count


class FileFormat(StrEnum):
    PARQUET = "parquet"
    CSV = "csv"


def export(
    folder: Annotated[Path, typer.Argument(help="Gets one file for each table.")],
    file_format: Annotated[
        FileFormat, typer.Option("--format", help="CSV is safe to open in a spreadsheet.")
    ] = FileFormat.PARQUET,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Write the marts as files, for another warehouse or a spreadsheet."""
    from stdm.home import Home
    from stdm.publishing import files

    written = dict(files.export(Home.at(home), folder, file_format))
    rows = count(sum(written.values()), "row")
    say(f"Wrote {count(len(written), 'table')} with {rows} to {folder}")
