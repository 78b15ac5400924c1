"""How the last run went, for `stdm status`."""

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


def load(home: Home) -> LastRun | None:
    return stored.load_if_sound(home.state / "last-run.json", LastRun)


def save(home: Home, run: LastRun) -> None:
    stored.save(home.state / "last-run.json", run)
