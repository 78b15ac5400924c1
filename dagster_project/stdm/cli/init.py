"""`stdm init`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli import run
from stdm.cli.doctor import examine
from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import Format, say
from stdm.common.errors import UsageError
from stdm.common.wording import count

if TYPE_CHECKING:
    from stdm.home import Home


def init(
    org: Annotated[
        str | None, typer.Option(metavar="ALIAS", help="Pull with this login of the sf CLI.")
    ] = None,
    data_space: Annotated[
        str | None, typer.Option(metavar="NAME", help="The data space, if not the default one.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Start the first pull unasked.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Make a home, with a commented stdm.toml and an inbox. With --org, connect it to an org."""
    from stdm.home import Home, settings

    given = {"sf_alias": org, "data_space": data_space}
    chosen = {key: value.strip() for key, value in given.items() if value is not None}
    if not all(name and name.isprintable() for name in chosen.values()):
        raise UsageError("--org and --data-space each need a name, on one line.")
    place = Home.at(home)
    place.create()
    is_new = not place.settings_file.exists()
    if is_new:
        shutil.copyfile(settings.TEMPLATE, place.settings_file)
        say(f"Wrote {place.settings_file}.")
    if chosen:
        before = place.settings_file.read_bytes()
        _set_org(place.settings_file, chosen)
        say(f"Set {' and '.join(chosen)} in {place.settings_file}.")
    elif not is_new:
        say(f"{place.settings_file} is there already, and was left as it is.")

    if org is None:
        say(f"Put exports in {place.inbox}, then `stdm run`.")
        return
    try:
        rows = examine(place, Format.TABLE).rows
    except typer.Exit:
        if _has_pulled(place):
            # A mistyped alias must not break tonight's run of a home that works.
            place.settings_file.write_bytes(before)
            say(f"This home has an org's rows, so {place.settings_file} was put back as it was.")
        raise
    _offer_first_pull(place, rows, yes=yes, option=_home_option(home))


def _set_org(path: Path, values: dict[str, str]) -> None:
    import tomlkit

    from stdm.common import atomic
    from stdm.home import settings

    # A broken file gets the same message here as from every other command.
    settings.load(path)
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
    section = document.setdefault("org", tomlkit.table())
    for key, value in values.items():
        section[key] = value
    atomic.write(path, document.as_string().encode())


def _has_pulled(home: "Home") -> bool:
    from stdm.lake.pull_state import PullState

    return PullState.load(home).org_id is not None


def _offer_first_pull(home: "Home", rows: int, *, yes: bool, option: str) -> None:
    from stdm.pipeline.state import Request

    days = count(home.settings.org.compare_days, "day")
    say(f"The last {days} hold about {count(rows, 'row')}. Queries use Data 360 credits.")
    if yes or (sys.stdin.isatty() and typer.confirm("Pull them now?", default=True, err=True)):
        run.execute(home, Request())
        say(f"To pull every day: stdm up{option}")
    else:
        say(f"To pull them: stdm run{option}")


def _home_option(home: Path) -> str:
    return "" if home == DEFAULT_HOME else f" --home {shlex.quote(home.as_posix())}"
