import socket
import subprocess
import sys
import traceback

import pytest

from stdm.common.errors import StdmError
from stdm.lake.store import Lake
from stdm.publishing import postgres


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:hunter2@127.0.0.1:{port}/marts", "refused"),
        ("postgresql://ann:hunter2%zz@127.0.0.1:{port}/marts", "not of the form"),
        ("postgres//ann:hunter2@127.0.0.1:{port}", "not of the form"),
    ],
)
def test_no_failure_quotes_the_url(sample_home, monkeypatch, closed_port, url, cause):
    monkeypatch.setenv("STDM_POSTGRES_URL", url.format(port=closed_port))
    with pytest.raises(StdmError, match=cause) as raised:
        postgres.publish(Lake.open(sample_home))

    error = raised.value
    while error:
        assert "hunter2" not in "".join(traceback.format_exception_only(error))
        error = error.__context__


def test_a_home_without_postgres_imports_no_driver(sample_home, monkeypatch):
    monkeypatch.delenv("STDM_POSTGRES_URL", raising=False)
    script = (
        "import sys, stdm.cli; from stdm.home import Home; from stdm.lake.store import Lake;"
        "from stdm.publishing import postgres; postgres.publish(Lake.open(Home.at(sys.argv[1])));"
        "sys.exit('psycopg' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, sample_home.root], check=True)
