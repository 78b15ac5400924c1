"""Incidents as rows: `fct_incidents`, which `stdm alerts` also prints."""

from datetime import UTC, datetime
from typing import Any

from stdm.alerts import messages
from stdm.alerts.ledger import Ledger
from stdm.common import duck

TABLE = "fct_incidents"
COLUMNS = {
    "incident_id": "varchar",
    "agent_name": "varchar",
    "rules": "varchar",
    "summary": "varchar",
    "cause": "varchar",
    "status": "varchar",
    "opened_at": "timestamp",
    "first_at": "timestamp",
    "last_at": "timestamp",
    "resolved_at": "timestamp",
    "session_count": "bigint",
    "silenced_until": "timestamp",
}


def rows(ledger: Ledger, now: datetime) -> list[dict[str, Any]]:
    """Open incidents first, then the newest."""
    ordered = sorted(ledger.incidents, key=lambda each: (each.is_open, each.first_at), reverse=True)
    return [
        {
            "incident_id": incident.id,
            "agent_name": incident.agent,
            "rules": ", ".join(incident.rules),
            "summary": messages.summary(incident),
            "cause": messages.cause(incident),
            "status": incident.status.value,
            "opened_at": incident.opened_at,
            "first_at": incident.first_at,
            "last_at": incident.last_at,
            "resolved_at": incident.resolved_at,
            "session_count": incident.session_count,
            "silenced_until": ledger.silenced_until(incident, now) if incident.is_open else None,
        }
        for incident in ordered
    ]


def write(con: duck.Connection, ledger: Ledger, now: datetime) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    con.execute(f"create or replace table {TABLE} ({columns})")
    if values := [[_cell(row[name]) for name in COLUMNS] for row in rows(ledger, now)]:
        con.executemany(f"insert into {TABLE} values ({', '.join('?' * len(COLUMNS))})", values)


def _cell(value: object) -> object:
    return value.astimezone(UTC).replace(tzinfo=None) if isinstance(value, datetime) else value
