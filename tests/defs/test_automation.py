import shutil
import sys
import time
from datetime import datetime, timedelta
from unittest import mock

import dagster as dg
import pytest

from stdm.common.errors import DataRefusedError, StdmError, UsageError
from stdm.defs import automation, definitions
from stdm.defs.automation import Target, Trigger, schedule
from stdm.defs.instance import Instance
from stdm.defs.resources import Keys
from stdm.home import Home
from tests.support import SAMPLE_NOW, deliver


@pytest.fixture
def target(home):
    home.create()
    return Target(home.root, Keys(None))


@pytest.fixture
def instance():
    with dg.DagsterInstance.ephemeral() as ephemeral:
        yield ephemeral


def run_that(error, instance, tags=None):
    """Runs a job of one step under our job's name and hook. With no error, it succeeds."""

    @dg.op
    def step():
        if error:
            raise error

    @dg.job(name="stdm_run", hooks={automation.explain_failure})
    def job():
        step()

    return job.execute_in_process(instance=instance, tags=tags, raise_on_error=False)


def pulls(request):
    return request.run_config["resources"]["stdm"]["config"]["pulls"]


@pytest.fixture
def ticks(instance):
    """Evaluates a sensor some times, as the daemon would, and gives the requests of each tick."""
    cursor = None

    def evaluate(sensor, times=1):
        nonlocal cursor
        for _ in range(times):
            context = dg.build_sensor_context(instance, cursor)
            result = sensor(context)
            if isinstance(result, dg.SensorResult):
                cursor, result = result.cursor, result.run_requests
            yield list(result)

    return evaluate


def test_the_schedule_is_on_and_follows_the_settings_as_they_are_now(home, target):
    assert schedule(target).cron_schedule == "0 5 * * *"
    home.settings_file.write_text('time_zone = "Asia/Tokyo"\nschedule.cron = "0 * * * *"')
    hourly = schedule(target)
    assert (hourly.cron_schedule, hourly.execution_timezone) == ("0 * * * *", "Asia/Tokyo")
    assert hourly.default_status is dg.DefaultScheduleStatus.RUNNING


@pytest.mark.parametrize("cron", ["daily", "", "0 25 * * *", "0 5 * *", "0 5 31 2 *"])
def test_a_wrong_cron_is_refused_by_the_name_of_its_setting(home, target, cron):
    home.settings_file.write_text(f'schedule.cron = "{cron}"')
    with pytest.raises(UsageError, match=r"stdm\.toml: schedule\.cron"):
        definitions(home.root)


def test_only_the_schedule_pulls(target):
    assert pulls(target.request(Trigger.SCHEDULE))
    assert not pulls(target.request(Trigger.INBOX))


def test_the_inbox_gets_one_run_once_every_new_file_has_stopped_growing(home, target, ticks):
    sensor = automation.inbox_sensor(target)
    (home.inbox / "whole.csv").write_text("a,b")
    for size in (1, 2, 3):
        (home.inbox / "growing.csv").write_text("a" * size)
        assert list(ticks(sensor)) == [[]]
    assert [len(requests) for requests in ticks(sensor, 3)] == [1, 0, 0]
    (home.inbox / "whole.csv").unlink()
    assert not any(ticks(sensor, 3))


def test_a_held_file_gets_no_run_until_it_changes(home, target, ticks):
    sensor = automation.inbox_sensor(target)
    held = home.inbox / "ssot__AiAgentSession__dlm.parquet"
    held.write_bytes(b"PAR1 cut short")
    with pytest.raises(DataRefusedError):
        deliver(home)
    assert not any(ticks(sensor, 3))
    held.write_bytes(b"PAR1 cut a little later")
    assert [len(requests) for requests in ticks(sensor, 3)] == [0, 1, 0]


def test_taking_a_held_file_out_gets_one_run(home, target, ticks):
    sensor = automation.inbox_sensor(target)
    held = home.inbox / "steps.csv"
    held.touch()
    with pytest.raises(DataRefusedError):
        deliver(home)
    held.unlink()
    assert [len(requests) for requests in ticks(sensor, 3)] == [0, 1, 0]
    deliver(home)
    assert not any(ticks(sensor, 3))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are open")
def test_a_paused_upload_gets_its_run_once_it_is_closed(home, target, ticks):
    sensor = automation.inbox_sensor(target)
    with (home.inbox / "steps.csv").open("w"):
        assert not any(ticks(sensor, 3))
    assert [len(requests) for requests in ticks(sensor, 3)] == [0, 1, 0]


@pytest.fixture
def retried(target, ticks):
    """What the retry sensor asks for, some minutes from now."""

    def after(minutes):
        with mock.patch.object(
            automation, "time", mock.Mock(time=lambda: time.time() + 60 * minutes)
        ):
            return next(ticks(automation.retry_sensor(target)))

    return after


def test_a_passing_failure_is_tried_three_more_times_ever_later(target, instance, retried):
    request = target.request(Trigger.SCHEDULE)
    for wait in (5, 20, 60):
        failed = run_that(StdmError("The org is down."), instance, request.tags)
        assert not retried(wait - 1)
        [request] = retried(wait)
        assert request.run_key == failed.run_id
        assert pulls(request)
    run_that(StdmError("The org is down."), instance, request.tags)
    assert not retried(10_000)


@pytest.mark.parametrize("error", [DataRefusedError("Refused a.csv."), UsageError("Wrong id.")])
def test_what_needs_a_fix_is_explained_and_not_retried(target, instance, retried, error):
    failed = run_that(error, instance, target.request(Trigger.INBOX).tags)
    assert str(error) in [entry.user_message for entry in instance.all_logs(failed.run_id)]
    assert not retried(10_000)


def test_only_a_later_run_of_its_own_kind_makes_a_retry_needless(target, instance, retried):
    run_that(StdmError("The org is down."), instance, target.request(Trigger.SCHEDULE).tags)
    run_that(None, instance, target.request(Trigger.INBOX).tags)
    assert retried(5)
    run_that(None, instance, target.request(Trigger.SCHEDULE).tags)
    assert not retried(5)


def test_a_path_under_which_dagster_would_ignore_its_settings_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Rename that folder"):
        Instance(Home(tmp_path / "data [old]")).configure("127.0.0.1", 1)


def test_old_runs_are_dropped_with_their_files(tmp_path):
    kept = Instance(Home(tmp_path))
    kept.configure("127.0.0.1", 1)
    with kept.open() as instance:
        assert not instance.telemetry_enabled
        old, new = (run_that(None, instance).run_id for _ in range(2))
        kept.drop_old_runs(instance, keep=1)
        assert [run.run_id for run in instance.get_runs()] == [new]
    assert list(kept.folder.rglob(f"{new}*"))
    assert not list(kept.folder.rglob(f"{old}*"))


def test_two_homes_merge(built_home, tmp_path):
    other = shutil.copytree(built_home.root, tmp_path / "other")
    (other / "stdm.toml").write_text('org.sf_alias = "apac"')
    merged = dg.Definitions.merge(definitions(built_home.root, "emea"), definitions(other, "apac"))
    dg.Definitions.validate_loadable(merged)
    assert merged.resolve_schedule_def("apac_stdm_schedule").job_name == "apac_stdm_run"
    assert merged.resolve_sensor_def("emea_stdm_inbox").job_name == "emea_stdm_run"


def test_the_sensor_fails_the_freshness_check_once_when_rows_grow_old(sample_home, instance):
    sensor = automation.freshness_sensor(Target(sample_home.root, Keys(None)))
    with mock.patch.object(automation, "datetime") as clock:
        clock.now.return_value = datetime.fromisoformat(SAMPLE_NOW) + timedelta(days=87)
        first = sensor(dg.build_sensor_context(instance))
        second = sensor(dg.build_sensor_context(instance, first.cursor))
    assert [(each.check_name, each.passed) for each in first.asset_events] == [
        ("fresh_rows", False)
    ]
    assert not second.asset_events


def test_a_prefix_that_is_no_name_is_refused(home):
    with pytest.raises(UsageError, match="key_prefix"):
        definitions(home.root, "north america")
