"""Adding a silence. One with a misspelt name would mute nothing, so names are checked."""

from datetime import datetime

from stdm.alerts.ledger import Ledger, Silence
from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.warehouse import reader


def add(home: Home, silence: Silence, now: datetime) -> list[Silence]:
    """Gives the silences that are now in force."""
    if silence.rule is not None:
        _require("rule", silence.rule, home.settings.alerts.rule_names)
    if silence.agent is not None:
        with reader.marts(home) as con:
            agents = duck.values(con, "select distinct agent_name from dim_agents")
        _require("agent", silence.agent, set(filter(None, agents)))
    with home.lock():
        ledger = Ledger.load(home)
        if silence.incident_id not in (None, *(incident.id for incident in ledger.incidents)):
            raise UsageError(f"There is no incident {silence.incident_id}. See `stdm alerts`.")
        ledger.silence(silence, now)
        ledger.save(home)
    return [each for each in ledger.silences if each.until > now]


def _require(kind: str, name: str, known: set[str]) -> None:
    if name not in known:
        raise UsageError(f"There is no {kind} {name}. There are: {', '.join(sorted(known))}.")
