"""How the last whole run went, for `stdm status`, and what the guard last held."""

from datetime import datetime
from typing import Literal

from stdm.common import stored
from stdm.home import Home

Outcome = Literal["unfinished", "published", "refused", "failed"]


class LastRun(stored.Document, kw_only=True):
    started_at: datetime
    outcome: Outcome = "unfinished"
    """A run that is under way, or that was killed, is unfinished."""
    message: str = ""
    forgotten_revision: int = 0
    """Once published, the last erasure that it carried through to the report and PostgreSQL."""
    failing_stage: str = ""
    """The stage that failed, in this run or in an earlier one if none has tried it since."""


class _LastHeld(stored.Document, kw_only=True):
    deliveries: list[int] = []


def load(home: Home) -> LastRun | None:
    return stored.load_if_sound(home.state / "last-run.json", LastRun)


def save(home: Home, run: LastRun) -> None:
    stored.save(home.state / "last-run.json", run)


def load_held(home: Home) -> list[int]:
    found = stored.load_if_sound(home.state / "last-held.json", _LastHeld)
    return found.deliveries if found else []


def save_held(home: Home, numbers: list[int]) -> None:
    stored.save(home.state / "last-held.json", _LastHeld(deliveries=numbers))
