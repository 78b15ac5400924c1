from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from stdm.alerts import messages, tracking
from stdm.alerts.episode import Episode, Judgement, Key, State
from stdm.alerts.incident import Cause, Trouble
from stdm.alerts.ledger import Ledger, QueuedMessage, Silence
from stdm.alerts.outbox import announce
from stdm.alerts.review import news_after
from stdm.home.settings import Settings

ALERT, RESOLVED = "Alert: Sales (error rate)", "Resolved: Sales (error rate)"


def at(day, hour=0):
    return datetime(2026, 10, day, tzinfo=UTC) + timedelta(hours=hour)


def spike(first, until, label="error rate", agent="Sales"):
    last = until - timedelta(hours=1)
    return Episode(Key(label, agent), label, label, "share", first, last, until, 0.3, 0.02)


def look(ledger, now, state, *episodes, seen_until=None):
    """One run. Gives the titles of its messages."""
    judgement = Judgement(list(episodes), {episode.key: state for episode in episodes})
    tracking.track(ledger.incidents, judgement, now, news_after(now, seen_until, Settings()))
    return [message.title for message in announce(ledger, now, 72, {}) if not message.is_for_pagers]


@pytest.fixture
def ledger():
    return Ledger()


def test_an_incident_is_announced_once_reminded_of_and_resolved_once(ledger):
    runs = [(8, State.FIRING), (8, State.FIRING), (10, State.FIRING), (11, State.FIRING)]
    said = [look(ledger, at(day, 5), state, spike(at(7), at(day))) for day, state in runs]
    said += [look(ledger, at(12, 5), State.CALM, spike(at(7), at(11))) for _ in range(2)]
    assert said == [[ALERT], [], [], ["Still open: Sales (error rate)"], [RESOLVED], []]
    assert [incident.resolved_at for incident in ledger.incidents] == [at(11)]


@pytest.mark.parametrize("state", [State.NO_DATA, State.TOO_LITTLE_DATA])
def test_missing_data_is_no_recovery(ledger, state):
    look(ledger, at(8), State.FIRING, spike(at(7), at(8)))
    assert look(ledger, at(9), state, spike(at(7), at(8))) == []
    assert ledger.incidents[0].is_open


def test_a_first_run_records_the_past_and_announces_only_yesterday(ledger):
    episodes = [spike(at(6, 9), at(6, 11)), spike(at(7, 1), at(7, 3))]
    assert look(ledger, at(8, 5), State.CALM, *episodes) == [ALERT]
    assert look(ledger, at(8, 5), State.CALM, *episodes, seen_until=at(7, 23)) == []
    assert [incident.status for incident in ledger.incidents] == ["resolved", "resolved"]


def test_a_spike_on_a_day_without_a_run_is_announced(ledger):
    episode = spike(at(3, 9), at(3, 11))
    assert look(ledger, at(5, 5), State.CALM, episode, seen_until=at(2, 5)) == [ALERT]


def test_overlapping_episodes_of_one_agent_are_one_message(ledger):
    episodes = [
        spike(at(7, 9), at(7, 12)),
        spike(at(7, 11), at(7, 14), "TTFR"),
        spike(at(7, 11), at(7, 14), agent="Help"),
    ]
    assert look(ledger, at(7, 14), State.FIRING, *episodes) == [
        "Alert: Sales (TTFR, error rate)",
        "Alert: Help (error rate)",
    ]


def test_a_whole_day_that_confirms_its_bad_hours_is_no_news_but_a_relapse_is(ledger):
    assert look(ledger, at(7, 18), State.CALM, spike(at(7, 9), at(7, 11))) == [ALERT]
    day = Episode(Key("error rate", "Sales"), "", "error rate", "share", at(7), at(7), at(8), 1, 0)
    assert look(ledger, at(8, 5), State.FIRING, day) == []
    assert look(ledger, at(8, 9), State.FIRING, spike(at(7), at(8, 9))) == [ALERT]


def test_a_silenced_incident_is_announced_if_it_outlasts_the_silence(ledger):
    ledger.silence(Silence(at(9), agent="Sales"), at(7))
    assert look(ledger, at(8), State.FIRING, spike(at(7), at(8))) == []
    assert look(ledger, at(9, 1), State.FIRING, spike(at(7), at(9))) == [ALERT]


def test_an_opening_that_a_silence_withdraws_is_sent_after_it(ledger):
    tracking.open_trouble(ledger.incidents, Trouble.STALE_DATA, "No rows.", at(7))
    ledger.outbox = [
        QueuedMessage(each, at(7), ["down"]) for each in announce(ledger, at(7), 72, {})
    ]
    ledger.silence(Silence(at(9)), at(7))
    assert ledger.outbox == []
    assert [look(ledger, at(day), State.CALM) for day in (8, 10)] == [[], ["Alert: stale data"]]


def test_a_recovery_during_a_silence_is_sent_after_it(ledger):
    look(ledger, at(8), State.FIRING, spike(at(7), at(8)))
    ledger.silence(Silence(at(10)), at(8))
    said = [look(ledger, at(day), State.CALM, spike(at(7), at(8))) for day in (9, 11, 12)]
    assert said == [[], [RESOLVED], []]


def test_a_new_error_is_told_with_its_pattern_in_quotes(ledger):
    key = Key("new_error", "Sales", "pattern", "Case <*> is locked")
    look(
        ledger,
        at(8),
        State.FIRING,
        Episode(key, "new_error", "", "count", at(7), at(7), at(8), 10, 0),
    )
    assert messages.summary(ledger.incidents[0]) == 'a new error in 10 sessions: "Case … is locked"'


def test_an_incident_whose_rule_is_switched_off_closes_without_a_recovery(ledger):
    look(ledger, at(8), State.FIRING, spike(at(7), at(8)))
    tracking.close_abandoned(ledger.incidents, {"ttfr"}, at(8))
    assert look(ledger, at(12), State.NO_DATA) == []
    assert ledger.incidents[0].status == "closed"


def test_a_run_that_keeps_failing_after_it_publishes_is_announced_once(ledger):
    said = []
    for day in (1, 2, 9):
        tracking.end_trouble(ledger.incidents, Trouble.FAILED_RUN, at(day))
        tracking.open_trouble(ledger.incidents, Trouble.FAILED_RUN, "It failed.", at(day))
        said += look(ledger, at(day), State.CALM)
    assert said == ["Alert: failed run"]


def test_a_message_gives_the_numbers_the_cause_and_what_to_look_at(ledger):
    look(ledger, at(8), State.FIRING, spike(at(7, 9), at(8)))
    (incident,) = ledger.incidents
    incident.causes, incident.session_count = [Cause("action", "Get_Quote", 0.9, "error rate")], 41
    assert messages.opening(incident, ["a1", "b2"]).body.splitlines()[:-1] == [
        "Sales, from 2026-10-07 09:00 UTC to 2026-10-08 00:00 UTC:",
        "error rate 30.0%, usually 2.0%",
        "Sessions affected: 41",
        "Likely cause:",
        "action Get_Quote (90% of the change in error rate)",
        "Look at:",
        "stdm session a1",
        "stdm session b2",
    ]


def test_a_line_gives_the_first_cause_of_each_metric(ledger):
    look(ledger, at(8), State.FIRING, spike(at(7, 9), at(8)))
    (incident,) = ledger.incidents
    incident.causes = [
        Cause("action", "Slow", 1, "p95 TTFR"),
        Cause("action", "Broken", 0.9, "error rate"),
        Cause("topic", "Quotes", 0.8, "error rate"),
    ]
    assert messages.line(incident).endswith(
        "action Slow (100% of the change in p95 TTFR); "
        "action Broken (90% of the change in error rate)."
    )


def test_a_name_cannot_mention_link_or_format(ledger):
    name = "<!channel> @here <at>x</at> [a](http://b) *c* `d` _e_\r\nBcc: &lt;"
    look(ledger, at(8), State.FIRING, spike(at(7), at(8), agent=name))
    ledger.incidents[0].causes = [Cause("topic", name, 1, "error rate")]
    message = messages.opening(ledger.incidents[0], [])
    for markup in (*"<>@[]*`&_\r", "://", "\nBcc"):
        assert markup not in message.title + message.body


def test_a_limit_that_is_still_passed_reopens_the_incident_that_it_joins(ledger):
    look(ledger, at(8, 5), State.CALM, spike(at(7), at(7, 9)))
    day = replace(spike(at(7), at(8), "deflection"), last_at=at(7), limit=0.6)
    assert not ledger.incidents[0].is_open
    look(ledger, at(8, 6), State.FIRING, day)
    assert [incident.is_open for incident in ledger.incidents] == [True]
