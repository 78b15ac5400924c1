"""Kills, a full disk and a second run, each in a real process."""

import multiprocessing
import os
import signal
import sys
import threading
from unittest import mock

import pytest

from stdm import home as home_module
from stdm.common.errors import StdmError
from stdm.defs.instance import Instance
from stdm.home import Home
from stdm.sample import SMALL_RECIPE, generate
from tests.support import SAMPLE, SAMPLE_NOW, export, marts, rows_by_table, run, stdm

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL and rlimits"),
]

KILL_POINTS = [
    "stdm.ingest.landing._require_whole",  # Files are written that no manifest lists.
    "stdm.quality.expectations.judge",
    "stdm.ingest.holding.release",  # Admitted, but not committed.
    "stdm.warehouse.project.Project.run",
    "stdm.warehouse.build.publish",
    "stdm.lake.upkeep.compact",
]


def in_process_of_its_own(target, *arguments):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["stdm.defs", "dbt.cli.main", "great_expectations"])
    process = context.Process(target=target, args=arguments)
    process.start()
    process.join(120)
    return process.exitcode


def run_until(root, point):
    with mock.patch(point, side_effect=lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)):
        stdm(Home(root), "run", SAMPLE, "--as-of", SAMPLE_NOW)


def run_on_a_small_disk(root):
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
    result = stdm(Home(root), "run", SAMPLE, "--as-of", SAMPLE_NOW)
    assert "No row was lost. Free some disk space" in result.err
    sys.exit(result.status + 10)


def test_runs_cut_off_at_each_stage_end_in_the_clean_builds_marts(home, sample_home, tmp_path):
    run(home, export(tmp_path / "first", rows_by_table(list(generate(SMALL_RECIPE))[:15])))
    published = marts(home)
    assert in_process_of_its_own(run_on_a_small_disk, home.root) == 11
    for point in KILL_POINTS:
        assert marts(home) == published
        assert in_process_of_its_own(run_until, home.root, point) == -signal.SIGKILL, point
    assert stdm(home, "status", "--format", "json").json()[0]["state"] == "unfinished"
    assert stdm(home, "run", "--as-of", SAMPLE_NOW).status == 0
    with Instance(home).open() as history:
        last, *killed = (each.status.value for each in history.get_runs())
    assert (last, set(killed)) == ("SUCCESS", {"FAILURE"})
    assert marts(home) == marts(sample_home)


def test_a_second_run_waits_for_the_first(home):
    order = []

    def second():
        with Home(home.root).lock():
            order.append("second")

    with home.lock():
        waiting = threading.Thread(target=second)
        waiting.start()
        waiting.join(0.3)
        order.append("first")
    waiting.join()
    assert order == ["first", "second"]


def test_a_run_that_gives_up_waiting_names_the_holder(home, monkeypatch):
    monkeypatch.setattr(home_module, "LOCK_WAIT_SECONDS", 0.1)
    with home.lock(), pytest.raises(StdmError, match=f"process {os.getpid()}"):
        Home(home.root).lock().__enter__()
