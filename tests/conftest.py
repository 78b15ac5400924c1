import itertools
import os
import shutil

import pytest
from filelock import FileLock

from stdm.home import Home
from stdm.ingest import inbox
from tests.support import SAMPLE, deliver, export, run

# A developer's own org, database and alert channels must never hear from a test.
for name in [name for name in os.environ if name.startswith("STDM_")]:
    del os.environ[name]

pytest_plugins = ["tests.standin.fixtures"]


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Gives a folder that `fill` has filled once for all of pytest's workers."""
    base = tmp_path_factory.getbasetemp()
    common = base if worker_id == "master" else base.parent

    def folder(name, fill):
        with FileLock(common / f"{name}.lock"):
            if not (common / f"{name}.done").exists():
                shutil.rmtree(common / name, ignore_errors=True)
                fill(common / name)
                (common / f"{name}.done").touch()
        return common / name

    return folder


@pytest.fixture(autouse=True)
def _no_wait_for_the_inbox(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "o'brien #1 [home]")


@pytest.fixture(scope="session")
def sample_home(once):
    """data/sample, built. Only read it; `built_home` is a copy to change."""
    return Home(once("sample-home", lambda root: run(Home(root), SAMPLE)))


@pytest.fixture
def built_home(sample_home, home):
    shutil.copytree(sample_home.root, home.root)
    return home


@pytest.fixture
def give(home, tmp_path):
    """Delivers rows, given by table name, to `home` as far as the lake."""
    numbers = itertools.count()

    def deliver_rows(without=(), **tables):
        return deliver(home, export(tmp_path / f"given-{next(numbers)}", tables, without=without))

    return deliver_rows
