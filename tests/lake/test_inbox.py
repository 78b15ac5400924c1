"""No run reads an inbox file that is still growing."""

import os
import sys
from unittest import mock

import pytest

from stdm.ingest import inbox, landing
from tests.rows import step, turn
from tests.support import deliver, export, lake_rows


@pytest.fixture
def upload(home, tmp_path):
    """A file of 8 steps, of which the inbox has the first 2, and the bytes still to come."""
    rows = [step(f"x{n}", "a") for n in range(8)]
    (whole,) = export(tmp_path / "whole", {"steps": rows}).iterdir()
    lines = whole.read_bytes().splitlines(keepends=True)
    path = export(home.inbox, {"interactions": [turn("a", "s")]}) / "steps.csv"
    path.write_bytes(b"".join(lines[:3]))
    return path, b"".join(lines[3:])


def counts(home):
    return [len(lake_rows(home, name)) for name in ("interactions", "steps")]


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells which files are open")
@pytest.mark.parametrize("is_named", [False, True])
def test_a_paused_upload_is_left_with_its_export_but_not_with_others(
    home, upload, caplog, is_named
):
    path, rest = upload
    paths = [home.inbox] * is_named
    export(home.inbox / "other", {"interactions": [turn("b", "s")]})
    with path.open("ab") as writer:
        deliver(home, *paths)
        assert lake_rows(home, "interactions", "interaction_id") == [{"interaction_id": "b"}]
        assert counts(home) == [1, 0]
        assert "steps.csv. Left for the next run, with 1 other file" in caplog.text
        writer.write(rest)
    deliver(home, *paths)
    assert counts(home) == [2, 8]


def test_a_run_waits_out_a_new_files_quiet_time_and_leaves_it_if_it_grows(
    home, upload, monkeypatch
):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 10)
    with mock.patch.object(inbox.time, "sleep", side_effect=lambda _: append(*upload)):
        deliver(home)
    assert counts(home) == [0, 0]
    with mock.patch.object(inbox.time, "sleep") as sleep:
        deliver(home)
    assert counts(home) == [1, 8]
    assert 0 < sleep.call_args.args[0] <= 10


def test_files_that_have_long_been_quiet_are_read_at_once(home, upload, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 10)
    for path in home.inbox.iterdir():
        os.utime(path, (0, 0))
    with mock.patch.object(inbox.time, "sleep") as sleep:
        deliver(home)
    assert (counts(home), sleep.called) == ([1, 2], False)


def test_a_file_that_grows_while_it_is_read_is_left(home, upload):
    land = landing.land

    def land_then_grow(con, lake, extract, source):
        land(con, lake, extract, source)
        if source.table == "steps":
            append(*upload)

    with mock.patch.object(landing, "land", land_then_grow):
        deliver(home)
    assert counts(home) == [0, 0]
    deliver(home)
    assert counts(home) == [1, 8]
