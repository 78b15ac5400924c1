"""A clockwork agent: 50 sessions an hour of one turn each, with one error and five escalations."""

from datetime import UTC, datetime, timedelta

import pytest

from benchmarks import alert_marts
from stdm.alerts import tracking
from stdm.alerts.detection import judge
from stdm.alerts.episode import Gap, Key, State
from stdm.alerts.ledger import Ledger
from stdm.alerts.outbox import announce
from stdm.common import duck
from stdm.home.settings import AlertRule, Alerts, Settings
from stdm.warehouse import reader
from tests.support import SAMPLE_NOW

START = datetime(2026, 8, 3, tzinfo=UTC)
ERRORS, TRAFFIC = Key("error_rate", "A"), Key("traffic", "A")


def at(day, hour=0):
    return START + timedelta(days=day, hours=hour)


@pytest.fixture
def org():
    with duck.connect() as con:
        con.execute("""
            create table turns as
            select
                n as session_id, n as turn_id, 'A' as agent_name, false as is_test,
                n % 50 as seat, n // 50 % 24 as hour, n // 1200 as day,
                timestamp '2026-08-03' + n * interval 72 second as started_at,
                if(seat < 10, 'Billing', 'Orders') as topic,
                (seat = 49)::int as error_count, 'old' as error_pattern,
                1000 + 20 * seat as ttfr_ms, 4000 as total_tokens,
                true as is_engaged, seat % 10 = 0 as is_escalated
            from range(40 * 1200) as t(n);
            create view sessions as from turns;
            create view fct_steps as
            select
                *, started_at::date as step_date, 'ACTION_STEP' as step_type,
                'Get_' || topic as step_name, error_count > 0 as is_error
            from turns""")
        yield con


def judged(con, *changes, as_of=None, since=None, **alerts):
    for change in changes:
        con.execute(change if change.startswith("delete") else f"update turns set {change}")
    alert_marts.fill(con)
    return judge(con, Settings(alerts=Alerts(**alerts)), as_of or at(31, 5), since or at(29))


def spans(judgement):
    return [(each.key.rule, each.first_at, each.until) for each in judgement.episodes]


def test_a_steady_agent_is_calm_under_every_rule(org):
    judgement = judged(org)
    assert judgement.episodes == []
    assert list(judgement.states.values()) == [State.CALM] * 5


@pytest.mark.parametrize(
    ("rule", "change", "value", "usual"),
    [
        ("error_rate", "error_count = 1 where seat < 2 and", 0.06, 0.02),
        ("ttfr", "ttfr_ms = 2 * ttfr_ms where", 3880, 1940),
        ("escalation_rate", "is_escalated = true where seat % 10 = 1 and", 0.2, 0.1),
        ("tokens", "total_tokens = 7000 where", 7000, 4000),
        ("traffic", "delete from turns where seat < 30 and", 20, 50),
    ],
)
def test_a_bad_yesterday_is_firing_this_morning(org, rule, change, value, usual):
    judgement = judged(org, f"{change} day = 30")
    [episode] = [each for each in judgement.episodes if each.key.rule == rule]
    assert (episode.first_at, episode.last_at, episode.until) == (at(30), at(30, 23), at(31))
    assert (episode.value, episode.usual) == pytest.approx((value, usual), rel=0.01)
    assert judgement.states[episode.key] is State.FIRING


@pytest.mark.parametrize("hour", [0, 6, 12, 18])
def test_a_mild_fault_is_found_whole_at_whatever_hour_it_begins(org, hour):
    """48 errors for 24 score 4.3. Either half of them scores 3."""
    hours = f"day * 24 + hour - {29 * 24 + hour} between 0 and 23"
    judgement = judged(org, f"error_count = 1 where seat = 0 and {hours}")
    assert spans(judgement) == [("error_rate", at(29, hour), at(30, hour))]


def test_a_fault_too_mild_for_one_hour_is_found_in_its_second(org):
    """7 errors for 1 score 3.9, and 14 for 2 score 5.5."""
    fault = "error_count = 1 where seat < 6 and day = 30 and hour >= 9"
    assert judged(org, fault, as_of=at(30, 10)).episodes == []
    assert spans(judged(org, as_of=at(30, 11))) == [("error_rate", at(30, 9), at(30, 11))]


def test_a_weekday_that_is_always_a_little_worse_is_usual(org):
    assert judged(org, "error_count = 1 where seat = 0 and day % 7 = 2").episodes == []


def test_a_short_outage_is_told_by_its_hours_and_is_over_by_morning(org):
    judgement = judged(org, "error_count = 1 where day = 30 and hour in (9, 10)")
    assert spans(judgement) == [("error_rate", at(30, 9), at(30, 11))]
    assert judgement.calm_since[ERRORS] == at(30, 11)


@pytest.mark.parametrize(
    "change",
    [
        "error_count = 1, is_test = true where day = 30 and seat < 5",
        "error_count = 1, session_id = -1 where day = 30 and hour = 3 and seat < 20",
    ],
)
def test_neither_test_traffic_nor_one_unlucky_session_alerts(org, change):
    assert judged(org, change).episodes == []


def test_a_rate_that_always_swings_needs_a_larger_swing(org):
    swings = "error_count = 1 where seat < [0, 4, 1, 6, 2][day % 5 + 1]"
    assert judged(org, swings, since=at(20)).episodes == []


def test_turns_without_their_steps_are_not_recovery(org):
    changes = "error_count = 1 where day = 30", "error_count = null where day > 30"
    assert judged(org, *changes, as_of=at(33)).states[ERRORS] is State.NO_DATA


def test_a_trickle_of_healthy_turns_is_not_recovery(org):
    changes = (
        "error_count = 1 where day = 30",
        "delete from turns where day > 30 and seat + hour > 0",
    )
    assert judged(org, *changes, as_of=at(34)).states[ERRORS] is State.TOO_LITTLE_DATA


def test_a_new_agent_has_too_little_data(org):
    judgement = judged(org, "delete from turns where day < 27", "error_count = 1 where day = 30")
    assert set(judgement.states.values()) == {State.TOO_LITTLE_DATA}


def test_the_hours_after_the_newest_row_are_not_a_drop(org):
    judgement = judged(org, "delete from turns where day * 24 + hour > 28 * 24 + 3", since=at(20))
    assert judgement.episodes == []
    assert judgement.states[TRAFFIC] is State.NO_DATA


def test_an_agent_that_falls_silent_while_another_goes_on_is_a_drop(org):
    judgement = judged(org, "agent_name = 'B' where day >= 30")
    assert spans(judgement) == [("traffic", at(30), at(31, 5))]


def test_a_quiet_weekend_is_not_a_drop(org):
    judgement = judged(org, "delete from turns where day % 7 > 4 and seat >= 10", since=START)
    assert TRAFFIC not in [each.key for each in judgement.episodes]


def test_a_missing_day_is_a_gap_and_no_drop_in_traffic(org):
    limit = AlertRule("quiet", "traffic", below=5)
    judgement = judged(org, "delete from turns where day = 29", rules=(limit,))
    assert (judgement.gaps, judgement.episodes) == ([Gap(at(29), at(30))], [])


@pytest.mark.parametrize(
    ("change", "until"),
    [
        ("is_test = true where day = 29", at(30)),
        ("delete from turns where day = 29 and hour < 6", at(29, 6)),
    ],
)
def test_a_day_of_tests_alone_or_a_few_empty_hours_are_a_drop_and_no_gap(org, change, until):
    judgement = judged(org, change)
    assert (judgement.gaps, spans(judgement)) == ([], [("traffic", at(29), until)])


def test_an_org_that_closes_at_weekends_has_no_gap(org):
    assert judged(org, "delete from turns where day % 7 > 4").gaps == []


@pytest.mark.parametrize(
    ("day", "is_filled", "heading"), [(32, True, "Resolved"), (45, False, "Closed")]
)
def test_a_gap_is_told_once_and_ends_when_filled_or_given_up_on(day, is_filled, heading):
    ledger, gaps = Ledger(), [Gap(at(3), at(4)), Gap(at(29), at(30))]

    def told(gaps, now):
        tracking.track_gaps(ledger.incidents, gaps, now, news_after=now - timedelta(days=1))
        return announce(ledger, now, 72, {})

    [alert] = told(gaps, at(30, 5))
    assert alert.title == "Alert: missing data"
    assert "from 2026-09-01 00:00 UTC to 2026-09-02 00:00 UTC" in alert.body
    assert told(gaps, at(31)) == []
    [ending] = told(gaps[:1] if is_filled else gaps, at(day))
    assert ending.title == f"{heading}: missing data"


def test_a_lasting_shift_becomes_normal(org):
    judgement = judged(org, "error_count = 1 where day >= 28 and seat < 9", as_of=at(40))
    assert [each.first_at for each in judgement.episodes] == [at(28)]
    assert judgement.states[ERRORS] is State.CALM


def test_a_new_error_alerts_once_it_spreads(org):
    fault = "error_count = 1, error_pattern = '{}' where day = 30 and seat = 0 and hour < {}"
    [episode] = judged(org, fault.format("wide", 8), fault.format("rare", 2)).episodes
    assert (episode.key, episode.value) == (Key("new_error", "A", "pattern", "wide"), 6)
    assert judged(org, off=("new_error",)).episodes == []


def test_one_replay_finds_what_daily_runs_found(org):
    faults = "error_count = 1 where day = 27 and hour = 4", "ttfr_ms = 9000 where day = 29"
    replay = judged(org, *faults, since=at(26))
    daily = [judge(org, Settings(), at(day + 1), at(day)).episodes for day in range(26, 31)]
    assert [len(episodes) for episodes in daily] == [0, 1, 0, 1, 0]
    assert replay.episodes == daily[1] + daily[3]


def test_hourly_runs_find_nothing_that_one_replay_does_not(org):
    """So false alerts counted in a replay are those of hourly runs too."""
    noise = "error_count = (hash(session_id) % 50 < if(day = 30, 2.4, 1))::int"
    [replay] = judged(org, noise, off=("ttfr", "escalation_rate", "tokens", "traffic")).episodes
    runs = [judge(org, Settings(), at(30, hour), at(29)).episodes for hour in (0, 6, 12, 18)]
    assert (runs[0], len(runs[-1])) == ([], 1)
    for episode in (each for run in runs for each in run):
        assert replay.first_at <= episode.first_at < episode.until <= replay.until


def test_users_rules_judge_their_own_scope(org):
    rules = (
        AlertRule("limit", "error_rate", topic="Billing", above=0.05),
        AlertRule("other", "error_rate", topic="Orders", above=0.05),
        AlertRule("usual", "error_rate", action="Get_Billing"),
        AlertRule("quiet", "traffic", action="Get_Billing", below=5, per="hour"),
        AlertRule("slow", "ttfr", topic="Billing", above=1500),
    )
    judgement = judged(
        org, "error_count = 1 where day = 30 and seat = 0", rules=rules, off=("error_rate",)
    )
    assert [(each.key, each.value, each.limit) for each in judgement.episodes] == [
        (Key("limit", "A", "topic", "Billing"), pytest.approx(0.1), 0.05),
        (Key("usual", "A", "action", "Get_Billing"), pytest.approx(0.1), None),
    ]


def test_every_rule_reads_the_marts_that_dbt_builds(sample_home):
    metrics = ("error_rate", "ttfr", "escalation_rate", "tokens", "traffic")
    rules = tuple(AlertRule(f"my {each}", each, topic="Order_Status") for each in metrics)
    rules += (AlertRule("my action", "error_rate", action="Look_Up_Order"),)
    now = datetime.fromisoformat(SAMPLE_NOW)
    with reader.marts(sample_home) as con:
        judgement = judge(con, Settings(alerts=Alerts(rules=rules)), now, now - timedelta(days=3))
    assert {key.rule for key in judgement.states} == {*metrics, *(each.name for each in rules)}
    assert judgement.episodes == []
