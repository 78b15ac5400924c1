"""The one way to read the published marts. It imports nothing heavy, and never blocks a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import duckdb
import msgspec

from stdm.common import duck
from stdm.common.errors import StdmError, UsageError
from stdm.common.stored import FORMAT_VERSION
from stdm.home import Home

BUILD_TABLE = "_stdm.build"


class Build(msgspec.Struct):
    """What a warehouse file records about the build that made it."""

    as_of: datetime
    batch: int
    batch_token: str
    forgotten_revision: int
    fingerprint: dict[str, str]
    headline: dict[str, str]
    relations: list[str]
    iceberg: dict[str, str] = {}
    """On Trino, the metadata file of each table."""
    format_version: int = 1
    """Of the release that made it. An earlier one's marts lack columns that commands now read."""

    @property
    def iceberg_location(self) -> str:
        """The home's folder, in which each is `<table>/metadata/<file>`. Empty on DuckDB."""
        return next((file.rsplit("/", 3)[0] for file in self.iceberg.values()), "")


@contextmanager
def marts(home: Home) -> Iterator[duck.Connection]:
    if not home.warehouse.exists():
        Home.existing(home.root)
        raise UsageError(
            f"There is no warehouse in {home.root} yet. `stdm status` shows how the last run "
            "ended and what is held. After a restore, use `stdm rebuild`."
        )
    with _attached(home) as con:
        # Not the settings: after a change to those, the marts stay where they are until a run.
        build = _record(con)
        location = build.iceberg_location if build else ""
        reach_storage(con, location)
        try:
            yield con
        except (duckdb.BinderException, duckdb.CatalogException) as error:
            if build and build.format_version == FORMAT_VERSION:
                raise
            raise StdmError(
                f"Another release of stdm built {home.warehouse}. The next run brings it up to "
                "date, and so does `stdm rebuild`."
            ) from error
        except duckdb.IOException as error:
            if not location:
                raise
            raise StdmError(
                f"Could not read the marts' files in {location}. Try again once it can be "
                f"reached. If they are gone, use `stdm rebuild`.\n{str(error)[:300]}"
            ) from error


def reach_storage(con: duck.Connection, location: str) -> None:
    """On Trino, the marts are views of Iceberg's files, and those may be in a bucket."""
    if location.startswith("s3:"):
        import fsspec

        con.register_filesystem(fsspec.filesystem("s3", use_listings_cache=False))


def published(home: Home) -> Build | None:
    """The published build, or None when there is none that can be built upon."""
    if not home.warehouse.exists():
        return None
    try:
        with _attached(home) as con:
            return _record(con)
    except duckdb.IOException:
        return None


def _record(con: duck.Connection) -> Build | None:
    try:
        return msgspec.json.decode(duck.scalar(con, f"from {BUILD_TABLE}"), type=Build)
    except (duckdb.CatalogException, msgspec.DecodeError):
        return None


@contextmanager
def _attached(home: Home) -> Iterator[duck.Connection]:
    # Attached, not opened: DuckDB would hand a second opener in this process the replaced file.
    with duck.connect() as con:
        con.execute("set temp_directory = ''")
        con.execute(
            f"attach {duck.literal(home.warehouse)} as warehouse (read_only); use warehouse"
        )
        yield con
