"""A webhook and a mail server on loopback, each of which can be down."""

import json
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller

from tests.alerts import clockwork
from tests.support import free_port

SECRET = "s3cret-token"
org = pytest.fixture(clockwork.org)


class Receiver:
    def __init__(self):
        self.titles, self.bodies, self.is_down, self.url = [], [], False, ""

    def take(self, title, body):
        if not self.is_down:
            self.titles.append(title)
            self.bodies.append(body)
        return not self.is_down

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        mail = message_from_bytes(envelope.content)
        return "250 OK" if self.take(mail["Subject"], mail.as_string()) else "451 Try later"


@pytest.fixture
def webhook(monkeypatch):
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if receiver.take(sent["title"], sent["message"]) else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        receiver.url = f"json://127.0.0.1:{server.server_port}/{SECRET}"
        monkeypatch.setenv("STDM_ALERT_URLS", receiver.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield receiver
        server.shutdown()


@pytest.fixture
def mail(webhook, monkeypatch):
    """A second receiver, after the webhook."""
    receiver = Receiver()
    port = free_port()
    server = Controller(receiver, hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    people = "b@example.com&cc=c@example.com,d@example.com"
    receiver.url = f"mailto://127.0.0.1:{port}?from=a@example.com&to={people}"
    monkeypatch.setenv("STDM_ALERT_URLS", f"{webhook.url}, {receiver.url}")
    yield receiver
    server.stop()
