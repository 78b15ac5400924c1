"""Printing in Debian's Firefox, over WebDriver BiDi. Playwright drives only its own build."""

import base64
import itertools
import json
import subprocess

from websockets.sync.client import connect

A4_CM = {"width": 21.0, "height": 29.7}


def printed(address, folder):
    """The page as a PDF."""
    (profile := folder / "firefox").mkdir()
    # So that Firefox can reach none of its own services.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [
        "firefox-esr",
        "--headless",
        "--offline",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        try:
            url = next(line.split()[-1] for line in browser.stderr if "BiDi listening" in line)
            with connect(f"{url}/session", max_size=None, proxy=None) as socket:
                ask = _asking(socket)
                ask("session.new", capabilities={})
                tab = ask("browsingContext.create", type="tab")["context"]
                ask("browsingContext.navigate", context=tab, url=address, wait="complete")
                pdf = ask("browsingContext.print", context=tab, page=A4_CM, background=True)
                return base64.b64decode(pdf["data"])
        finally:
            browser.kill()


def _asking(socket):
    numbers = itertools.count()

    def ask(method, **params):
        socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
        reply = json.loads(socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    return ask
