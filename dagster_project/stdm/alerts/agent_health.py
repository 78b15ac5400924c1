"""Each agent's health. It is healthy only on evidence: fresh data that a run judged as usual."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from stdm.alerts import messages
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.common.wording import minute
from stdm.home.settings import Settings

_VITAL_RULES = ("error_rate", "ttfr")


class AgentHealth(NamedTuple):
    agent: str
    state: Literal["alert", "unknown", "healthy", "retired"]
    detail: str
    last_hour: datetime
    """The start of the last hour with a live session."""


def of_agents(
    con: duck.Connection, ledger: Ledger, settings: Settings, now: datetime, *, is_stale: bool
) -> Iterator[AgentHealth]:
    """Of every agent with live traffic."""
    fresh_after = now - timedelta(hours=settings.stale_after_hours)
    # The lake can be fresh while runs fail, and then the last verdicts are old.
    is_judged = ledger.progress and ledger.progress.newest_turn_at >= fresh_after
    vital = set(_VITAL_RULES) - set(settings.alerts.off)
    for agent, hour in con.execute("""
        select agent_name, max(metric_hour) from agg_agent_hourly
        where agent_name is not null and not is_test and session_count > 0
        group by 1 order by 1""").fetchall():
        last, calm = hour.replace(tzinfo=UTC), ledger.calm_rules.get(agent, [])
        seen = f"Its last hour with a session began at {minute(last)}."
        incidents = [each for each in ledger.incidents if each.is_open and each.agent == agent]
        if settings.alerts.is_retired(agent):
            yield AgentHealth(agent, "retired", seen, last)
        elif incidents:
            told = (f"{messages.labels(e)}: {messages.page_command(e)}" for e in incidents)
            yield AgentHealth(agent, "alert", "; ".join(told), last)
        elif is_stale or not is_judged:
            yield AgentHealth(agent, "unknown", f"No run has judged fresh data. {seen}", last)
        elif not calm or not vital.issubset(calm):
            lacking = " or ".join(sorted(vital.difference(calm))) or "any rule"
            yield AgentHealth(agent, "unknown", f"No verdict on {lacking} yet. {seen}", last)
        else:
            yield AgentHealth(agent, "healthy", f"As usual: {', '.join(calm)}.", last)
