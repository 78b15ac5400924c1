"""What Slack, Teams and PagerDuty would receive from Apprise's own plugins, caught on loopback.

The formats are those of Slack's incoming webhooks, of Teams' Adaptive Card webhooks, and of
PagerDuty's Events API v2.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest
from apprise import URLBase
from requests.adapters import HTTPAdapter

from stdm.alerts import tracking
from stdm.alerts.episode import Judgement, State
from stdm.alerts.incident import Cause
from stdm.alerts.watch import Watch
from tests.alerts.test_incidents import at, spike
from tests.support import stdm

ROUTING_KEY = "r" * 32
PAGERDUTY = f"pagerduty://{ROUTING_KEY}@key"
TEAMS = "workflows://teams.invalid/flow/signature"
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
SESSIONS = [f"01a11726-56d5-729d-bcb6-fb507306532{n}" for n in range(3)]


@pytest.fixture
def received(monkeypatch):
    """Every request goes to this server, whatever host it names."""
    payloads = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            payloads.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if self.path.startswith("/services/") else 202)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    def send_to_loopback(adapter, request, **_):
        request.url = f"http://127.0.0.1:{server.server_port}{urlsplit(request.url).path}"
        return send(adapter, request, timeout=30)

    send = HTTPAdapter.send
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(HTTPAdapter, "send", send_to_loopback)
        monkeypatch.setattr(URLBase, "throttle", lambda *_, **__: None)
        yield payloads
        server.shutdown()


def run(home, state, rules=("error rate",)):
    """A run that finds one incident, whose message is over 1,024 characters long."""
    home.create()
    watch = Watch.load(home, at(8))
    episode = spike(at(7, 9), at(7, 12), agent="Service_Agent")
    tracking.track(watch.ledger.incidents, Judgement([episode], {episode.key: state}), at(8), at(7))
    tracking.close_abandoned(watch.ledger.incidents, rules, at(8))
    (incident,) = watch.ledger.incidents
    incident.causes = [Cause("action", "Look_Up_" + "é" * 80, 0.9, "error rate")] * 8
    watch.examples = {incident.id: SESSIONS}
    watch.notify()
    return incident.id


@pytest.mark.parametrize(
    "runs",
    [
        pytest.param([(State.FIRING,), (State.CALM,)], id="recovers"),
        pytest.param([(State.CALM,)], id="already over"),
        pytest.param([(State.FIRING,), (State.NO_DATA, ())], id="closed"),
    ],
)
def test_pagerduty_gets_a_resolve_for_its_trigger(home, received, monkeypatch, runs):
    monkeypatch.setenv("STDM_ALERT_URLS", PAGERDUTY)
    (name,) = {run(home, *each) for each in [*runs, runs[-1]]}

    trigger, resolve = received
    keys = {"routing_key": ROUTING_KEY, "dedup_key": f"stdm-{name}"}
    assert resolve == keys | {"event_action": "resolve"}
    assert trigger.items() >= (keys | {"event_action": "trigger"}).items()
    event = trigger["payload"]
    assert (event["severity"], bool(event["source"])) == ("warning", True)
    assert event["summary"].startswith("Alert: Service_Agent (error rate)\n")
    assert len(event["summary"].encode()) <= 1024 < len(event["custom_details"]["message"])
    assert SESSIONS[-1] in event["custom_details"]["message"]


def test_the_sample_leaves_no_page_open(home, received, monkeypatch):
    monkeypatch.setenv("STDM_ALERT_URLS", PAGERDUTY)
    assert stdm(home, "alerts", "test").status == 0
    events = [(each["event_action"], each["dedup_key"]) for each in received]
    assert events == [("trigger", "stdm-test"), ("resolve", "stdm-test")]


def test_teams_gets_one_card_with_every_line_and_id(home, received, monkeypatch):
    monkeypatch.setenv("STDM_ALERT_URLS", TEAMS)
    name = run(home, State.FIRING)
    run(home, State.NO_DATA, ())

    (payload,) = received
    (attachment,) = payload["attachments"]
    assert payload["type"] == "message"
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert attachment["content"]["type"] == "AdaptiveCard"
    title, body = (each for each in attachment["content"]["body"] if each["type"] == "TextBlock")
    assert (title["text"], body["wrap"]) == ("Alert: Service_Agent (error rate)", True)
    lines = body["text"].split("\n\n")
    assert not any("\n" in line for line in lines)
    assert {f"stdm session {each}" for each in SESSIONS} < set(lines)
    assert name in lines[-1]


def test_slack_gets_one_attachment_with_every_line_and_id(home, received, monkeypatch):
    monkeypatch.setenv("STDM_ALERT_URLS", SLACK)
    name = run(home, State.CALM)

    (payload,) = received
    (attachment,) = payload["attachments"]
    assert attachment["title"] == "Alert: Service_Agent (error rate)"
    lines = attachment["text"].splitlines()
    assert lines[0].startswith("Service_Agent, ")
    assert {f"stdm session {each}" for each in SESSIONS} < set(lines)
    assert name in lines[-1]
