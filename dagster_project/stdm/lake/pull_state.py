"""How far the pull has come, and which org the home belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct

from stdm.common import duck, stored
from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.lake import org_ids
from stdm.lake.store import Lake

FIRST_DAY = date(2024, 9, 1)
"""Agentforce has no rows from before its release."""


class Backfill(Struct):
    first: date
    last: date
    first_delivery: int
    """The windows of this delivery and later ones need not be pulled again on resuming."""
    is_pulled: bool = False


class PullState(stored.Document, kw_only=True):
    org_id: str | None = None
    data_space: str | None = None
    pulled_through: datetime | None = None
    """The time of the last daily pull that ran to its end."""
    backfill: Backfill | None = None
    """A backfill that has not been published yet."""

    @classmethod
    def load(cls, home: Home) -> "PullState":
        return stored.load_or_new(_path(home), cls)

    @classmethod
    @contextmanager
    def changing(cls, home: Home) -> Iterator["PullState"]:
        state = cls.load(home)
        yield state
        stored.save(_path(home), state)


def close_backfill(home: Home) -> None:
    """Once a backfill is pulled and published, asking for its days again pulls them again."""
    backfill = PullState.load(home).backfill
    if backfill and backfill.is_pulled:
        with PullState.changing(home) as state:
            state.backfill = None


def require_same_org(home: Home, org_id: str) -> None:
    state, data_space = PullState.load(home), home.settings.org.data_space
    is_same = (state.org_id, state.data_space) == (org_id, data_space)
    if state.org_id and not is_same and not _was_a_mistake(home, state.org_id, org_id):
        raise UsageError(
            f"{home.root} holds org {state.org_id} (data space {state.data_space}), but the "
            f"sign-in is for org {org_id} (data space {data_space}). Give each a home of its own "
            "with --home."
        )


def _was_a_mistake(home: Home, pulled_org: str, org_id: str) -> bool:
    """A pull from the wrong org is held, and must not lock out the org whose rows are here."""
    lake = Lake.open(home)
    with duck.connect() as con:
        held = org_ids.orgs_in(con, lake, lake.manifest.parts)
    return org_id in held and pulled_org not in held


def _path(home: Home) -> Path:
    return home.state / "pull.json"
