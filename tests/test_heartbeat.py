import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from stdm.alerts import heartbeat

SECRET = "5f1c-secret-check-id"


class Monitor(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path.startswith("/slow"):
            time.sleep(0.5)
        elif not self.path.startswith("/hang-up"):
            self.send_response(404 if self.path.startswith("/unknown") else 200)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def monitor(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Monitor) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def ping(monkeypatch, caplog):
    """Pings a URL, and gives all that any logger said."""
    monkeypatch.setattr(logging.getLogger("stdm"), "propagate", True)
    caplog.set_level(logging.DEBUG)

    def ping_at(url):
        monkeypatch.setenv("STDM_HEARTBEAT_URL", url)
        heartbeat.ping()
        return caplog.text

    return ping_at


def test_a_ping_is_one_get_and_logs_nothing(monitor, ping):
    assert ping(f"{monitor.url}/{SECRET}?status=up") == ""
    assert monitor.paths == [f"/{SECRET}?status=up"]


def test_an_empty_variable_is_no_heartbeat(ping):
    assert ping("") == ""


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("{url}/unknown/{secret}", "answered 404"),
        ("{url}/hang-up/{secret}", "RemoteDisconnected"),
        ("{url}/slow/{secret}", "TimeoutError"),
        ("{url}/a space/{secret}", "InvalidURL"),
        ("http://[{secret}", "ValueError"),
        ("{secret}", "must start with https://"),
    ],
)
def test_a_failed_ping_warns_without_the_url(monitor, ping, monkeypatch, url, cause):
    if "slow" in url:
        monkeypatch.setattr(heartbeat, "TIMEOUT_SECONDS", 0.1)
    said = ping(url.format(url=monitor.url, secret=SECRET))
    assert "STDM_HEARTBEAT_URL" in said
    assert cause in said
    assert SECRET not in said
