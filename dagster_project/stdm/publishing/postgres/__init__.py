"""Keeping one schema of a PostgreSQL database equal to the marts.

This module is all that a home without PostgreSQL imports.
"""

import logging
import os

from stdm.common import stored
from stdm.common.errors import StdmError, UsageError
from stdm.common.wording import count
from stdm.lake.forgetting import Forgotten
from stdm.lake.store import Lake
from stdm.warehouse import places, reader

log = logging.getLogger(__name__)

VARIABLE = "STDM_POSTGRES_URL"
_NOT_ERASED = "PostgreSQL still holds what `stdm forget` erased here"


class _Reached(stored.Document):
    """The last erasure that PostgreSQL is known to have. None if it never had any row."""

    forgotten_revision: int | None = None


def url() -> str:
    return os.environ.get(VARIABLE, "").strip()


def publish(lake: Lake, *, takes_over: bool = False) -> int | None:
    """Bring PostgreSQL up to the published warehouse. Gives the rows sent, if there is a URL."""
    home, revision = lake.home, lake.manifest.forgotten_revision
    path = home.state / "postgres.json"
    owes_erasure = stored.load_or_new(path, _Reached).forgotten_revision not in (None, revision)
    if not url():
        if owes_erasure:
            log.warning(
                "Warning: %s. Set %s and use `stdm run`. If that copy is gone, delete %s.",
                *(_NOT_ERASED, VARIABLE, path),
            )
        return None

    # PostgreSQL records the lake's position, so the rows that it gets must be that far too.
    build = reader.published(home)
    built = build and (build.batch, build.forgotten_revision)
    if built != (len(lake.manifest.batches), Forgotten.load(home).revision):
        raise StdmError(f"{home.warehouse} is behind the lake, so it was not sent. Use `stdm run`.")

    from stdm.publishing.postgres import sync

    try:
        row_count = sync.sync(lake, url(), takes_over=takes_over)
    except UsageError as error:
        owed = f" {_NOT_ERASED}." if owes_erasure else ""
        raise UsageError(f"{error}\n{home.warehouse.name} was published.{owed}") from None
    except StdmError as error:
        left = _NOT_ERASED if owes_erasure else "PostgreSQL is as it was"
        raise StdmError(
            f"{error}\n{home.warehouse.name} was published. {left}; the next `stdm run` that "
            "reaches it catches up."
        ) from None
    places.remember(home, places.in_postgres(home))
    stored.save(path, _Reached(forgotten_revision=revision))
    schema = home.settings.postgres.schema
    log.info("Published to PostgreSQL, schema %s: %s sent", schema, count(row_count, "row"))
    return row_count


def publish_state(lake: Lake) -> None:
    """Send the pipeline's own state alone, to go with the marts that PostgreSQL has."""
    if url():
        from stdm.publishing.postgres import sync

        sync.sync_state(lake, url())
