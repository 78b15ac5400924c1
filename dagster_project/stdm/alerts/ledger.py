"""`state/alerts.json`. One file, so that an incident and its message are saved together or not."""

from datetime import datetime
from typing import Literal

import msgspec

from stdm.alerts.incident import Incident, Notified
from stdm.common import stored
from stdm.home import Home

Tone = Literal["warning", "failure", "success", "info"]


class Message(msgspec.Struct, frozen=True):
    incident_id: str
    tone: Tone
    title: str
    body: str
    follows: Notified = Notified.OPENING
    """What people had heard before it."""
    is_last: bool = False
    """No message about the incident is to follow, so a page must end with this one."""
    is_for_pagers: bool = False
    """It only ends a page, and has no news for people."""


class QueuedMessage(msgspec.Struct):
    """A message that some receivers have yet to get."""

    message: Message
    written_at: datetime
    receivers: list[str]
    """Hashes of their URLs."""
    has_reached_any: bool = False
    reached: list[str] = []
    """Hashes of the URLs that have it."""


class Silence(msgspec.Struct, frozen=True):
    """What it leaves unnamed matches everything."""

    until: datetime
    incident_id: str | None = None
    agent: str | None = None
    rule: str | None = None

    @property
    def subject(self) -> str:
        named = {"incident": self.incident_id, "agent": self.agent, "rule": self.rule}
        return ", ".join(f"{kind} {name}" for kind, name in named.items() if name) or "every alert"

    def covers(self, incident: Incident, rule: str) -> bool:
        return (
            self.incident_id in (None, incident.id)
            and self.agent in (None, incident.agent)
            and self.rule in (None, rule)
        )


class Progress(msgspec.Struct, frozen=True):
    """How far the rules have looked."""

    newest_turn_at: datetime
    settled_before: datetime
    settled_turn_count: int
    """While this many turns lie before `settled_before`, those days need no second look."""


class Ledger(stored.Document, kw_only=True):
    incidents: list[Incident] = []
    silences: list[Silence] = []
    outbox: list[QueuedMessage] = []
    progress: Progress | None = None
    calm_rules: dict[str, list[str]] = {}
    """By agent, the rules under which the last run found the whole of it as usual."""
    extraction: int = 1
    """The version of the extraction whose error patterns it quotes, as do pages and logs."""

    @classmethod
    def load(cls, home: Home) -> "Ledger":
        return stored.load_or_new(home.state / "alerts.json", cls)

    def save(self, home: Home) -> None:
        """The caller holds the home's lock."""
        stored.save(home.state / "alerts.json", self)

    def silenced_until(self, incident: Incident, now: datetime) -> datetime | None:
        """An incident is silent for as long as every one of its rules is."""
        until = min(
            max((s.until for s in self.silences if s.covers(incident, rule)), default=now)
            for rule in incident.rules
        )
        return until if until > now else None

    def silence(self, silence: Silence, now: datetime) -> None:
        """Replaces an earlier silence of the same things, so a time in the past lifts it."""
        others = [
            each
            for each in self.silences
            if each.until > now and msgspec.structs.replace(each, until=silence.until) != silence
        ]
        self.silences = [*others, silence]
        silent = {each.id for each in self.incidents if self.silenced_until(each, now)}
        self._withdraw(silent)

    def _withdraw(self, incident_ids: set[str]) -> None:
        """Take back what nobody has heard, so that it is due again when the silence ends."""
        incidents = {each.id: each for each in self.incidents if each.id in incident_ids}
        for queued in self.outbox[::-1]:
            incident = incidents.get(queued.message.incident_id)
            if incident and not queued.has_reached_any:
                incident.told = queued.message.follows
                self.outbox.remove(queued)
