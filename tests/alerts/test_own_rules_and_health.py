import logging
from datetime import datetime, timedelta

import pytest

from stdm.alerts import agent_health, messages, watch
from stdm.alerts.ledger import Ledger
from stdm.alerts.review import review
from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.home import Home
from stdm.home.settings import AlertRule, Alerts, Settings
from stdm.metrics import METRICS
from stdm.warehouse import reader
from tests.alerts.clockwork import at, reviewed
from tests.support import SAMPLE_NOW, stdm

NOW = datetime.fromisoformat(SAMPLE_NOW)


@pytest.fixture
def beside(home, sample_home):
    """Gives a home with these settings over the sample's lake and warehouse, to read."""

    def make(settings):
        home.create()
        if not home.warehouse.exists():
            home.warehouse.symlink_to(sample_home.warehouse)
        home.settings_file.write_text(settings)
        return Home.at(home.root)

    return make


def look(home, ledger):
    run = watch.Watch(home, NOW, ledger)
    with reader.marts(home) as con:
        run.review(con, is_backfill=False)


def test_a_misspelt_name_is_told_in_the_run_and_in_status_with_the_nearest(beside, caplog):
    home = beside("""[alerts]
        rules = [
            { name = "a", metric = "ttfr", agent = "Servce_Agent" },
            { name = "b", metric = "ttfr", agent = "service_agent", topic = "order_status" },
            { name = "c", metric = "ttfr", action = "LookUpOrder" },
            { name = "sound", metric = "ttfr", action = "Look_Up_Order" },
        ]""")
    caplog.set_level(logging.WARNING)
    look(home, Ledger())
    items = stdm(home, "status", "--format", "json").json()
    told = {item["name"]: item["detail"] for item in items if item["kind"] == "rule"}
    assert {name: text.split()[-1] for name, text in told.items()} == {
        "a": "Service_Agent.",
        "b": "Order_Status.",
        "c": "Look_Up_Order.",
    }
    assert all(text in caplog.text for text in told.values())


def test_a_misspelt_metric_stops_the_run_with_the_nearest(home):
    home.create()
    home.settings_file.write_text('alerts.rules = [{name="a", metric="ttfr_p99", above=1}]')
    with pytest.raises(UsageError, match="nearest is ttfr_p99_ms"), watch.starting(home):
        pass


@pytest.mark.parametrize("part", [{}, {"topic": "Order_Status"}, {"action": "Look_Up_Order"}])
def test_every_declared_metric_of_agents_can_be_watched(sample_home, part, monkeypatch):
    monkeypatch.setattr("stdm.alerts.causes.explain", lambda *_: [])
    names = [name for name, metric in METRICS.items() if metric.fact.has_traffic]
    # The first metric of each fact shows that its rows can be narrowed.
    names = {METRICS[name].fact: name for name in names[::-1]}.values() if part else names
    rules = [AlertRule(f"my {n}", n, "Service_Agent", above=0, **part) for n in names]
    ledger = Ledger()
    with reader.marts(sample_home) as con:
        review(con, ledger, Settings(alerts=Alerts(tuple(rules))), NOW, is_backfill=False)
    fired = {rule for incident in ledger.incidents for rule in incident.rules}
    of_facts = {METRICS[rule.removeprefix("my ")].fact.name for rule in fired if "my " in rule}
    assert of_facts >= {"sessions", "turns", "actions", "charges"}


def test_a_rule_on_a_declared_metric_tells_that_metric(org):
    org.execute("delete from turns where day > 30; update turns set ttfr_ms = 7000 where day = 30")
    ledger, rule = Ledger(), AlertRule("median", "ttfr_p50_ms", "A", above=5000)
    reviewed(org, ledger, at(31), rules=(rule,), off=("ttfr",))
    (incident,) = ledger.incidents
    told = "p50 TTFR 7.0 s, usually 1.6 s, past the limit of 5.0 s in rule median"
    assert messages.summary(incident) == told


def test_credits_over_the_budget_are_an_incident_until_it_is_raised(beside):
    ledger = Ledger()
    look(home := beside("cost.monthly_credit_budget = 10"), ledger)
    with reader.marts(home) as con:
        month = f"date_trunc('month', charge_date) = date '{NOW:%Y-%m}-01'"
        used = duck.scalar(con, f"select sum(credits) from fct_charges where {month}")
    (incident,) = ledger.incidents
    assert (incident.rules, incident.is_open) == (["credit_budget"], True)
    assert f"{NOW:%B %Y} has used {used:,.0f} credits" in incident.detail
    look(beside("cost.monthly_credit_budget = 1e12"), ledger)
    assert incident.status == "resolved"


def test_an_agent_is_healthy_only_on_fresh_data_that_was_judged(org):
    org.execute("""
        delete from turns where day > 30;
        update turns set error_count = 1 where agent_name = 'B' and day = 30;
        update turns set agent_name = 'New' where day = 30 and seat = 3""")
    ledger = Ledger()
    reviewed(org, ledger, at(31))

    def states(ledger=ledger, now=at(31), is_stale=False):  # noqa: B008
        found = agent_health.of_agents(org, ledger, Settings(), now, is_stale=is_stale)
        return [each.state for each in found]

    assert states() == ["healthy", "alert", "unknown"]
    later = at(31) + timedelta(days=3)
    assert states(is_stale=True) == states(now=later) == ["unknown", "alert", "unknown"]
    assert states(Ledger()) == ["unknown"] * 3


def test_status_opens_with_the_agents_and_keeps_its_first_row_for_programs(sample_home):
    kinds = [item["kind"] for item in stdm(sample_home, "status", "--format", "json").json()]
    assert (kinds[0], kinds[-1]) == ("run", "agent")
    table = stdm(sample_home, "status").out
    assert table.index("Service_Agent") < table.index("published")
