"""`stdm init`."""

import shutil

from stdm.cli.console import say
from stdm.cli.options import DEFAULT_HOME, HomeOption


def init(home: HomeOption = DEFAULT_HOME) -> None:
    """Make a home, with a commented stdm.toml and an inbox."""
    from stdm import settings
    from stdm.home import Home

    place = Home.at(home)
    place.create()
    if place.settings_file.exists():
        say(f"{place.settings_file} is there already, and was left as it is.")
    else:
        shutil.copyfile(settings.TEMPLATE, place.settings_file)
        say(f"Wrote {place.settings_file}.")
    say(f"Put exports in {place.inbox}, then `stdm run`.")
