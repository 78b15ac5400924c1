from datetime import date, timedelta

import numpy as np
import pytest

from stdm.metrics.budget import Day, Outlook, Projection, Usage, project

# It starts on a Sunday, and has 21 working days and 9 days of weekend.
NOVEMBER = date(2026, 11, 1), date(2026, 11, 30)
START = date(2026, 10, 1)
TOTAL = 21 * 1000 + 9 * 100


def on(day):
    return date(2026, 11, day)


def dates(first, last):
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def steady(last, weekend=100):
    credits = {day: 1000 if day.weekday() < 5 else weekend for day in dates(START, last)}
    return {day: Day(each, each // 10, each // 10) for day, each in credits.items() if each}


@pytest.mark.parametrize(
    ("changes", "missing_days"),
    [
        pytest.param({}, 0, id="whole"),
        pytest.param({on(10): Day(40, 4, 4)}, 0, id="still filling"),
        pytest.param({on(3): Day(), on(4): Day()}, 2, id="no rows"),
        pytest.param({on(3): Day(300, 100, 30)}, 1, id="few steps"),
    ],
)
def test_day_that_is_not_whole_counts_as_its_usual_weekday(changes, missing_days):
    found = project(steady(on(10)) | changes, NOVEMBER, START, on(10))

    assert found == pytest.approx((TOTAL, TOTAL, TOTAL, missing_days, False))


def test_weekend_that_is_always_empty_is_not_missing():
    found = project(steady(on(10), weekend=0), NOVEMBER, START, on(10))

    assert (found.credits, found.missing_days) == (21_000, 0)


def test_projection_needs_two_whole_weeks_between_the_first_day_and_the_last():
    assert project(steady(on(15)), NOVEMBER, on(1), on(15)) is None
    assert project(steady(on(16)), NOVEMBER, on(1), on(16)).credits == TOTAL


def test_month_is_final_only_once_its_last_day_is_over():
    days = steady(date(2026, 12, 1))

    assert not project(days, NOVEMBER, START, on(30)).is_final
    assert project(days, NOVEMBER, START, date(2026, 12, 1)) == (TOTAL, TOTAL, TOTAL, 0, True)


@pytest.mark.parametrize(
    ("budget", "projection", "verdict"),
    [
        (99, None, "over"),
        (100, None, "unknown"),
        (150, Projection(200, 180, 220), "likely over"),
        (210, Projection(200, 180, 220), "at risk"),
        (220, Projection(200, 180, 220), "within"),
        (None, Projection(200, 180, 220), "no budget"),
    ],
)
def test_live_and_test_credits_both_count_against_the_budget(budget, projection, verdict):
    assert Outlook(NOVEMBER, Usage(70, 30, 0.5), projection, budget).verdict == verdict


def coverage(months, sessions=300, noise=0.1, drift=0.0, growth=0.0, lost=0.0):
    """The share of made-up months, each seen on a random day, whose total is within the range."""
    rng, held = np.random.default_rng(1), []
    while len(held) < months:
        filling = on(int(rng.integers(1, 31)))
        span = dates(on(1) - timedelta(int(rng.integers(15, 60))), on(30))
        means = np.array([sessions * (1 if day.weekday() < 5 else 0.4) for day in span])
        means *= np.exp(rng.normal(growth, drift, len(span)).cumsum())
        counts = rng.poisson(means * rng.lognormal(0, noise, len(span)))
        true = dict(zip(span, zip(20.0 * rng.poisson(2 * counts), counts, counts)))  # noqa: B905
        seen = {day: Day(*true[day]) for day in span if day < filling and rng.random() >= lost}
        seen[filling] = Day(true[filling][0] * rng.random(), 1, 1)
        if found := project(seen, NOVEMBER, span[0], filling):
            held.append(found.low <= sum(true[day][0] for day in dates(*NOVEMBER)) <= found.high)
    return sum(held) / months


@pytest.mark.parametrize(
    "traffic",
    [{}, {"sessions": 4}, {"noise": 0.3}, {"lost": 0.1}, {"drift": 0.02}, {"growth": 0.005}],
    ids=str,
)
def test_range_holds_about_nine_months_in_ten(traffic):
    assert 0.82 <= coverage(400, **traffic) <= 0.96
