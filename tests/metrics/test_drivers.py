from datetime import date

import pytest

from benchmarks.drivers import DOUBLED, PLANTED, Study, first_driver, planted_driver
from stdm.metrics import METRICS, Filter, dimensions
from stdm.metrics.breakdown import Breakdown
from stdm.metrics.dimensions import DIMENSIONS, Split
from stdm.metrics.drivers import drivers
from stdm.metrics.intervals import differences
from stdm.troubleshoot.compare.metrics import can_compare
from stdm.warehouse import reader
from tests.metrics.made_marts import marts

DAYS = Split(*(Filter(period=(date(2026, 10, day),) * 2) for day in (6, 7)))


def named(metric, size=600, **columns):
    con = marts(size, **columns)
    found = drivers(Breakdown.of(con, METRICS[metric], DAYS), dimensions.available(con), 0.02)
    return [(each.part.name, "mix" if each.is_mix else "rate") for each in found]


def difference(metric, size, **columns):
    return differences(marts(size, **columns), [METRICS[metric]], DAYS, z=3)[metric]


def test_a_change_is_split_into_rate_and_mix():
    # A: 20 of 100 sessions at 50%, then 40 at 75%. B: 80 at 10%, then 60 at 10%. So 18% to 36%.
    con = marts(
        topic="if(n < if(is_bad_day, 40, 20), 'A', 'B')",
        escalated="n < if(is_bad_day, 30, 10) or n >= if(is_bad_day, 94, 92)",
    )
    a, b = Breakdown.of(con, METRICS["escalation_rate"], DAYS).parts(DIMENSIONS["topic"])

    assert (a.name, a.figures, a.weights) == ("A", (0.5, 0.75), (0.2, 0.4))
    assert a.shares == pytest.approx((0.4 * 25 / 18, 0.2 * (50 - 18) / 18))
    assert b.shares == pytest.approx((0, -0.2 * (10 - 18) / 18))


def test_a_percentile_is_broken_down_with_each_values_own_percentile():
    con = marts(ttfr="if(is_bad_day and n % 2 = 1, 9000, 1000)")
    breakdown = Breakdown.of(con, METRICS["ttfr_p95_ms"], DAYS)
    parts = breakdown.with_figures(breakdown.parts(DIMENSIONS["topic"]))

    assert [(each.name, each.figures, each.share) for each in parts] == [
        ("Topic1", (1000, 9000), 1),
        ("Topic0", (1000, 1000), 0),
    ]


def test_two_sessions_are_no_evidence():
    action = "if(n in (1, 2), 'Rare', 'Usual')"
    escalated = "n % 11 = 0 or is_bad_day and n in (1, 2)"
    assert named("escalation_rate", 100, action=action, escalated=escalated) == []


def test_the_turns_of_one_session_are_one_piece_of_evidence():
    failed = "n % 50 = 1 or is_bad_day and n < 80 and n % 4 = 0"
    assert named("error_rate", failed=failed)[0] == ("Action0", "rate")
    assert named("error_rate", failed=failed, session="if(n < 80, 0, n)") == []


def test_a_transfer_action_does_not_crowd_out_the_reason_for_the_transfers():
    escalated = "(n % 13 = 0 or is_bad_day and n % 5 = 2)"
    action = f"if({escalated}, 'Transfer', 'Answer')"
    found = named("escalation_rate", escalated=escalated, action=action)
    assert found == [("Tier2", "rate"), ("Transfer", "mix")]


def test_two_separate_causes_are_both_named():
    escalated = "n % 13 = 0 or is_bad_day and (n % 5 = 2 or n % 3 = 0)"
    assert named("escalation_rate", escalated=escalated) == [("Intent0", "rate"), ("Tier2", "rate")]


def test_a_release_is_not_blamed_for_one_actions_fault():
    version = "if(is_bad_day, 'v2', 'v1')"
    ttfr = "(1000 + n) * if(is_bad_day and n % 4 = 0, 5, 1)"
    assert named("ttfr_p95_ms", version=version, ttfr=ttfr) == [("Action0", "rate")]


def test_a_long_tail_on_one_side_does_not_hide_that_it_is_slower():
    ttfr = "if(is_bad_day and n % 6 = 0, 15000 + n * n, 1000 + 30 * n)"
    low, _ = difference("ttfr_p95_ms", 240, ttfr=ttfr).interval
    assert low > 0


@pytest.mark.parametrize("metric", ["error_rate", "ttfr_p95_ms", "ttfr_mean_ms"])
def test_an_interval_never_takes_a_metric_below_zero(metric):
    slow = "not is_bad_day and n = 0"
    found = difference(metric, 40, failed=slow, ttfr=f"if({slow}, 900000, 1000)")
    low, high = found.interval
    assert -found.before <= low <= 0 <= high


def test_every_metric_breaks_down_by_every_dimension_and_single_values_add_up(sample_home):
    split = Split(Filter(period=(date(2026, 10, 1), date(2026, 10, 6))), DAYS.after)
    kinds = {(m.fact, m.unit, bool(m.percentile)): m for m in METRICS.values() if can_compare(m)}
    totals = []
    with reader.marts(sample_home) as con:
        for metric in kinds.values():
            breakdown = Breakdown.of(con, metric, split)
            for dimension in dimensions.available(con):
                parts = breakdown.parts(dimension)
                if dimension.fact == "sessions" and parts and parts[0].shares:
                    totals.append(sum(part.share for part in parts))
    assert len(totals) > 10
    assert totals == pytest.approx([1] * len(totals))


@pytest.fixture(scope="module")
def study():
    return Study(pool_size=2_800, seed=0)


@pytest.mark.parametrize(("metric", "shift"), PLANTED, ids=[each.value for _, each in PLANTED])
def test_a_planted_driver_comes_first(study, metric, shift):
    [found] = study.comparisons(shift, metric, range(1))
    assert first_driver(found) == planted_driver(shift)


def test_a_doubled_p95_is_worse_and_no_part_is_blamed(study):
    [found] = study.comparisons(DOUBLED, "ttfr_p95_ms", range(1))
    assert (found.verdict, found.drivers) == ("worse", [])
