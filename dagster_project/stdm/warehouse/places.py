"""Where a home has published, so that an erasure can name the places that it no longer reaches.

They are not deleted: a trial copy of a home starts with the original's record, and the tables that
it leaves behind are the original's.
"""

import logging
from pathlib import Path

from stdm.common import stored
from stdm.home import Home
from stdm.home.settings import Warehouse

log = logging.getLogger(__name__)


class _Places(stored.Document):
    names: list[str] = []


def in_postgres(home: Home) -> str:
    return f"the PostgreSQL schema {home.settings.postgres.schema}"


def in_iceberg(warehouse_place: str) -> str | None:
    """From `Warehouse.place`, which a build records. None for the home's own file."""
    return None if warehouse_place == Warehouse().place else f"the Iceberg schema {warehouse_place}"


def remember(home: Home, *names: str | None) -> None:
    known = stored.load_or_new(_path(home), _Places).names
    if new := set(filter(None, names)).difference(known):
        stored.save(_path(home), _Places(names=[*known, *sorted(new)]))


def warn_of_those_left(home: Home) -> None:
    current = (in_postgres(home), in_iceberg(home.settings.warehouse.place))
    known = stored.load_or_new(_path(home), _Places).names
    if left := [name for name in known if name not in current]:
        log.warning(
            "Warning: `stdm forget` did not reach %s, where this home published before. Unless "
            "another home uses them, drop those tables and delete their files. Then delete %s.",
            *(" or ".join(left), _path(home)),
        )


def _path(home: Home) -> Path:
    return home.state / "places.json"
