"""Every figure that people are told, against SQL that shares nothing with the code."""

import re
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from stdm.alerts import causes, figures, mart, messages
from stdm.alerts.episode import Episode, Key
from stdm.alerts.incident import Incident, Status
from stdm.alerts.ledger import Ledger
from stdm.common import duck
from stdm.home.settings import AlertRule
from tests.alerts.clockwork import at, reviewed

SPAN = re.compile(r"from (\S+ \S+) UTC to (\S+ \S+) UTC")


def test_every_figure_of_every_kind_of_message_is_the_metric_over_the_span_that_it_names(org):
    bad = "agent_name = 'A' and day = 30"
    org.execute(f"""
        delete from turns where day > 30 or {bad} and seat >= 15;
        update turns set ttfr_ms = ttfr_ms * (2 + hour % 3 * 4), total_tokens = 9000 + hour
        where {bad};
        update turns set is_escalated = true where {bad} and seat < 8;
        update turns set error_count = 1, error_pattern = 'fresh'
        where {bad} and seat < 7 and hour between 9 and 18;
        insert into turns select * replace (true as is_test, 99999 as ttfr_ms) from turns
        where {bad} and seat = 0""")
    rules = (
        AlertRule("billing", "error_rate", topic="Billing", above=0.6, per="hour"),
        AlertRule("orders", "ttfr", action="Get_Orders", above=5000),
        AlertRule("quiet", "traffic", below=400),
    )
    ledger = Ledger()
    reviewed(org, ledger, at(31), rules=rules)
    (incident,) = ledger.incidents
    (row,) = mart.rows(ledger, at(31))
    start, end = row["first_at"], row["last_at"] + timedelta(hours=1)
    assert (start, end) == (at(30), at(31))

    def sql(formula, where="true", first=start, until=end):
        span = f"started_at >= '{first:%F %T}' and started_at < '{until:%F %T}'"
        rows = f"turns where agent_name = 'A' and not is_test and {span} and {where}"
        return duck.scalar(org, f"select {formula} from {rows}")

    def both(formula, where="true"):
        return sql(formula, where), sql(formula, where, start - timedelta(14), start)

    errors, p95 = "avg(error_count)", "quantile_cont(ttfr_ms, 0.95) / 1000"
    week = timedelta(7)
    traffic = sql("count(*)"), sql("count(*)", "true", start - week, end - week)
    fresh = sql("count(*)", "error_pattern = 'fresh'")
    expected = [
        "error rate"
        + " {:.1%} for topic Billing, usually {:.1%}".format(*both(errors, "topic = 'Billing'"))
        + ", at times past the limit of 60.0% in rule billing",
        "error rate {:.1%}, usually {:.1%}".format(*both(errors)),
        "escalation rate {:.1%}, usually {:.1%}".format(*both("avg(is_escalated::int)")),
        f'a new error in {fresh} sessions: "fresh"',
        "p95 duration {:.1f} s for action Get_Orders, usually {:.1f} s".format(
            *both(p95, "topic = 'Orders'")
        )
        + ", past the limit of 5.0 s in rule orders",
        "traffic {} sessions, usually {}".format(*traffic)
        + ", at times past the limit of 400 a day in rule quiet",
        "tokens per turn {:,.0f}, usually {:,.0f}".format(*both("avg(total_tokens)")),
        "traffic {} sessions, usually {}".format(*traffic),
        "p95 TTFR {:.1f} s, usually {:.1f} s".format(*both(p95)),
    ]
    # The incident's page shows this summary too.
    assert row["summary"].split("; ") == expected
    assert row["summary"] in messages.line(incident)
    slow = f"ttfr_ms / 1000 > {both(p95)[1]}"
    affected = sql("count(*)", f"(error_count > 0 or is_escalated or {slow})")
    assert row["session_count"] == affected

    told = [messages.opening(incident, []), messages.reminder(incident, [])]
    incident.end(Status.RESOLVED, end)
    told += [messages.opening(incident, []), messages.recovery(incident)]
    for text in [messages.line(incident), *(message.body for message in told)]:
        assert SPAN.search(text).groups() == (f"{start:%F %R}", f"{end:%F %R}")
    for message in told:
        *lines, last = message.body.splitlines()
        assert last.endswith(f"stdm open incidents/{incident.id}")
        figured = [each for each in lines if re.search(r"\d", each) and not SPAN.search(each)]
        count = [f"Sessions affected: {affected}"] * (message.tone != "success")
        assert [each for each in figured if "of the change" not in each] == expected + count


def test_a_causes_share_is_of_the_incidents_whole_span(org):
    # Billing fails for 4 hours. Orders adds a quarter as many failures later in the incident.
    org.execute("""
        update turns set error_count = 1 where day = 30
        and (seat < 10 and hour < 4 or seat = 10 and hour between 10 and 19)""")
    reviewed(org, Ledger(), at(2))
    errors = Episode(
        Key("error_rate", "A"), "error_rate", "", "share", at(30), at(30, 3), at(30, 4), 1, 0
    )
    tokens = Episode(Key("tokens", "A"), "tokens", "t", "number", at(30), at(30), at(31), 1, 0)
    incident = Incident(id="x", opened_at=at(31), agent="A", episodes=[errors, tokens])
    causes.explain(org, incident)
    shares = {cause.name: cause.share for cause in incident.causes}
    assert shares["Get_Billing"] == pytest.approx(40 / 50)


def test_a_total_has_no_usual_from_before_the_agent_began(org):
    reviewed(org, Ledger(), at(2))
    drop = Episode(Key("traffic", "A"), "traffic", "", "count", at(3), at(3, 23), at(4), 1, 9)
    incident = Incident(id="x", opened_at=at(4), agent="A", episodes=[drop])
    figures.measure(org, incident, ZoneInfo("UTC"))
    assert messages.summary(incident) == "traffic 600 sessions"


@pytest.mark.parametrize(("last_bad_day", "status"), [(70, Status.OPEN), (31, Status.RESOLVED)])
def test_a_shift_that_the_detector_has_got_used_to_is_no_recovery(org, last_bad_day, status):
    org.execute(f"""
        update turns set is_escalated = true
        where agent_name = 'A' and seat < 12 and day between 30 and {last_bad_day}""")
    ledger = Ledger()
    for day in (31, 42):
        reviewed(org, ledger, at(day))
    assert [incident.status for incident in ledger.incidents] == [status]
