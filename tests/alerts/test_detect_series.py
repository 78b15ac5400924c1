from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from benchmarks import alert_series
from stdm.alerts.detection import detect_series
from stdm.alerts.detection.series import Buckets
from tests.support import shared

MONDAY = datetime(2026, 8, 3, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)


def noise(count):
    rng = Random(0)
    return [rng.uniform(90, 110) for _ in range(count)]


def found(values, step=HOUR):
    """Episodes, as positions in the list."""
    episodes = detect_series([MONDAY + n * step for n in range(len(values))], values)
    return [((first - MONDAY) // step, (last - MONDAY) // step) for first, last in episodes]


def spiked(count, spikes):
    return [spikes.get(n, value) for n, value in enumerate(noise(count))]


@pytest.mark.parametrize("values", [[], [None], [5], [0] * 200, [7] * 200, noise(900)])
def test_an_uneventful_series_has_no_episode(values):
    assert found(values) == []


@pytest.mark.parametrize("step", [HOUR, DAY])
def test_a_spike_is_one_episode_at_either_spacing(step):
    assert found(spiked(100, {60: 200, 61: 210}), step) == [(60, 61)]


def test_a_spike_on_a_constant_series_is_found():
    assert found([0] * 100 + [40] + [0] * 20) == [(100, 100)]


def test_a_certain_but_small_rise_is_not_worth_telling():
    assert found([100] * 100 + [130] * 3) == []


def test_one_huge_outlier_does_not_hide_the_next_spike():
    assert found(spiked(200, {100: 1e9, 150: 200})) == [(100, 100), (150, 150)]


def test_a_spike_that_comes_and_goes_does_not_flap():
    assert found(spiked(200, {100: 200, 104: 200, 110: 200})) == [(100, 110)]


def test_a_nightly_peak_is_usual_only_at_its_own_hour():
    values = spiked(480, dict.fromkeys([*range(2, 480, 24), 18 * 24 + 14], 300))
    assert [each for each in found(values) if each[0] >= 72] == [(446, 446)]


def test_a_monday_peak_is_usual_only_on_mondays():
    values = spiked(56, dict.fromkeys([*range(0, 56, 7), 45], 300))
    assert [each for each in found(values, DAY) if each[0] >= 14] == [(45, 45)]


def test_a_lasting_shift_is_normal_within_a_week():
    [(first, last)] = found([value * (3 if n >= 720 else 1) for n, value in enumerate(noise(1800))])
    assert first == 720
    assert last < 720 + 7 * 24


def test_blanks_are_skipped_and_the_last_of_a_repeated_time_counts():
    times = [MONDAY + n * HOUR for n in (*range(100), 50, 80, 80)]
    values = [*spiked(100, {30: None, 31: float("nan"), 50: 900}), 100, 900, None]
    assert detect_series(times, values) == [(MONDAY + 80 * HOUR, MONDAY + 80 * HOUR)]


def test_the_day_on_which_clocks_go_back_has_25_hours():
    until, paris = datetime(2026, 10, 25, 23, tzinfo=UTC), ZoneInfo("Europe/Paris")
    hours = Buckets.between(date(2026, 10, 25), until, paris, hourly=True)
    assert hours.hour.tolist() == [0, 1, 2, *range(2, 24)]


def test_real_incidents_are_caught_with_half_the_false_alerts_of_a_z_score():
    series = [alert_series.read(path) for path in shared("data/series").glob("*.csv")]
    baseline = sum(each.score(alert_series.z_score_flags(each)) for each in series)
    caught, false, hours = sum(each.score(alert_series.detector_flags(each)) for each in series)
    assert baseline[:2].tolist() == [84, 117]
    assert caught >= 84
    assert false <= 58
    assert hours <= 1.5 * sum(each.labels.sum() for each in series)
