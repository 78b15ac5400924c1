"""`stdm demo`."""

import shlex
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME
from stdm.cli.output import Format, print_rows, say
from stdm.cli.run import execute
from stdm.common.errors import UsageError

if TYPE_CHECKING:
    from stdm.home import Home

_WORTH_TRYING = {
    "alerts list": "What broke, and why",
    "findings": "Faults that recur",
    "sessions --failed": "Conversations to open",
}


def demo(
    home: Annotated[Path, typer.Option(help="Where to make it.")] = DEFAULT_HOME / "demo",
) -> None:
    """Make up an org with 30 days of traffic, and run the pipeline on it.

    It replaces an earlier demo, but for its stdm.toml and dbt/.
    """
    from stdm import sample
    from stdm.home import Home
    from stdm.metrics import headline
    from stdm.pipeline.state import Request
    from stdm.warehouse import reader

    place = Home.at(home)
    marker = place.root / ".demo"
    if marker.exists():
        _clear(place)
    elif place.root.exists() and any(place.root.iterdir()):
        raise UsageError(f"{place.root} is in use, and not by a demo. Give --home a new folder.")
    place.create()
    marker.touch()

    say(f"Making up 30 days of an org in {place.root}")
    with tempfile.TemporaryDirectory() as exports:
        sample.write(sample.generate(sample.demo_recipe(datetime.now(UTC))), Path(exports))
        execute(place, Request((Path(exports),)))
    with reader.marts(place) as con:
        print()
        print_rows(["headline", "value"], headline.read(con).items(), Format.TABLE)
    at_home = f"--home {shlex.quote(home.as_posix())}"
    print("\nWorth trying:")
    today = datetime.now(UTC).date()
    weeks = (f"{today - timedelta(ago + 6)}..{today - timedelta(ago)}" for ago in (7, 0))
    comparisons = {
        "compare v3 v4": "Keep the new version?",
        f"compare {' '.join(weeks)}": "Why escalations rose",
    }
    for command, purpose in (_WORTH_TRYING | comparisons).items():
        print(f"  {purpose:<24}stdm {command} {at_home}")
    print(f"\nThe report, which needs no server:\n  {place.report.as_uri()}")
    print(
        f"\nClick from an incident to the step that failed, in your browser:\n  stdm open {at_home}"
    )


def _clear(home: "Home") -> None:
    """All but the settings and models, which are the user's own work."""
    for path in set(home.root.iterdir()) - {home.settings_file, home.dbt}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
