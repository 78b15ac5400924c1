"""Agent A falls silent, while B shows that the feed goes on."""

import pytest

from stdm.alerts import messages
from stdm.alerts.ledger import Ledger
from stdm.alerts.outbox import announce
from tests.alerts.clockwork import at, reviewed

ONLY_SILENCE = ("error_rate", "ttfr", "escalation_rate", "tokens", "traffic", "new_error")


def run(org, ledger, day, **alerts):
    """Gives the titles of the messages."""
    reviewed(org, ledger, at(day), **alerts)
    return [message.title for message in announce(ledger, at(day), 0, {})]


def test_a_history_loaded_at_once_opens_an_incident_that_lasts_until_the_agent_is_back(org):
    org.execute("delete from turns where agent_name = 'A' and day between 29 and 63")
    ledger = Ledger()
    assert run(org, ledger, 43) == ["Alert: A (no sessions)"]
    (incident,) = ledger.incidents
    assert (incident.first_at, incident.until) == (at(29), at(43))
    assert messages.summary(incident) == f"fell silent, with 0 sessions, usually {14 * 600:,}"

    assert (run(org, ledger, 63), incident.is_open) == ([], True)
    assert run(org, ledger, 69) == ["Resolved: A (no sessions)"]
    assert (len(ledger.incidents), incident.until) == (1, at(64))


def test_retiring_the_agent_closes_its_incident_for_good(org):
    org.execute("delete from turns where agent_name = 'A' and day >= 29")
    ledger = Ledger()
    said = [run(org, ledger, 32)] + [run(org, ledger, day, retired=("a",)) for day in (33, 34)]
    assert said == [["Alert: A (no sessions)"], ["Closed: A (no sessions)"], []]
    assert [each.status for each in ledger.incidents] == ["closed"]


def test_an_agent_long_silent_when_first_seen_is_only_recorded(org):
    org.execute("delete from turns where agent_name = 'A' and day >= 20")
    ledger = Ledger()
    assert [run(org, ledger, day) for day in (49, 50)] == [[], []]
    assert [(each.status, each.first_at) for each in ledger.incidents] == [("closed", at(20))]


@pytest.mark.parametrize(
    "absent",
    [
        pytest.param("day > 36 or agent_name = 'A' and day > 30", id="the feed is stale"),
        pytest.param("day between 37 and 39 or agent_name = 'A' and day > 39", id="missing days"),
        pytest.param("agent_name = 'A' and day % 7 > 2", id="open three days a week"),
        pytest.param("agent_name = 'A' and (day > 30 or seat + hour + day % 2 > 0)", id="rare"),
        pytest.param("agent_name = 'A' and day not in (30, 31)", id="a trial"),
    ],
)
def test_a_silence_that_is_likely_or_cannot_be_seen_is_no_incident(org, absent):
    org.execute(f"delete from turns where {absent}")
    ledger = Ledger()
    reviewed(org, ledger, at(40, 5), off=ONLY_SILENCE)
    assert [each for each in ledger.incidents if each.agent] == []
