"""Taking a forgotten person out of the incidents, and out of messages that are not yet sent."""

import dataclasses
import re

from msgspec.structs import replace

from stdm.alerts import messages
from stdm.alerts.episode import Key
from stdm.alerts.incident import Incident, Status
from stdm.alerts.ledger import Ledger, Message
from stdm.lake.forgetting import Forgotten
from stdm.lake.matching import Phrase

ERASED = "(erased)"
_EXAMPLE = re.compile(r"^stdm session (\S+)$", re.MULTILINE)


def erase(ledger: Ledger, phrase: Phrase, forgotten: Forgotten) -> list[Incident]:
    """Gives the incidents that changed. A name or a pattern that holds the phrase goes whole."""
    changed = [incident for incident in ledger.incidents if _erase_from(incident, phrase)]
    ledger.silences = [each for each in ledger.silences if not phrase.is_in(each.agent or "")]
    calm = ledger.calm_rules.items()
    ledger.calm_rules = {agent: rules for agent, rules in calm if not phrase.is_in(agent)}
    incidents = {incident.id: incident for incident in ledger.incidents}
    for queued in ledger.outbox:
        old = queued.message
        incident, examples = incidents[old.incident_id], _EXAMPLE.findall(old.body)
        kept = [each for each in examples if not forgotten.has_session(each)]
        # A message shortens names, so the phrase may be there only in part.
        if incident in changed or kept != examples or phrase.is_in(f"{old.title}\n{old.body}"):
            queued.message = _written_again(old, incident, kept)
    return changed


def _erase_from(incident: Incident, phrase: Phrase) -> bool:
    def name(text: str) -> str:
        return ERASED if phrase.is_in(text) else text

    def key(old: Key) -> Key:
        return dataclasses.replace(old, agent=name(old.agent), scope=old.scope and name(old.scope))

    before = replace(incident)
    incident.agent = incident.agent and name(incident.agent)
    incident.detail = name(incident.detail)
    incident.causes = [replace(each, name=name(each.name)) for each in incident.causes]
    incident.episodes = [dataclasses.replace(e, key=key(e.key)) for e in incident.episodes]
    is_unwatched = incident.moves and not incident.moves.keys() & before.moves.keys()
    if incident.is_open and is_unwatched:
        # No series of that name is left to recover.
        incident.end(Status.CLOSED, incident.until)
    return incident != before


def _written_again(old: Message, incident: Incident, examples: list[str]) -> Message:
    if old.is_for_pagers:
        return replace(messages.closing(incident), follows=old.follows)
    is_recovery = old.tone == "success"
    new = messages.recovery(incident) if is_recovery else messages.opening(incident, examples)
    return replace(new, follows=old.follows, is_last=old.is_last)
