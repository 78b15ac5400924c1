"""A visitor to the served pages, and ways to read them without a browser."""

import html
import re
import subprocess
import sys
from contextlib import contextmanager

from starlette.testclient import TestClient

from stdm.dashboards import pages
from stdm.dashboards.pages.access import Tokens

TOKEN = "the-lasting-token"


def stranger(home):
    app = pages.application(home, Tokens(TOKEN, "the-single-use-token"))
    return TestClient(app, base_url="http://127.0.0.1:8411")


def visitor(home):
    client = stranger(home)
    client.get("/static/pages.css", params={"token": TOKEN}).raise_for_status()
    return client


def links(page, containing=""):
    """The address and the text of each link."""
    found = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', page.text)
    found = [(html.unescape(address), html.unescape(text)) for address, text in found]
    return [(address, text) for address, text in found if containing in address]


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page.text)).split())


def total(page):
    return int(re.search(r'id="total">([\d,]+) ', page.text)[1].replace(",", ""))


def listed(page):
    return re.findall(r'session-id">(.*?)<', page.text)


@contextmanager
def serving(home, *arguments):
    """`stdm open` in a process of its own. Gives that, and the first line that it prints."""
    command = [sys.executable, "-m", "stdm", "open", "--no-browser", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--home", home.root], **pipes) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()
