"""The real `stdm superset`, seen through Chromium."""

import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from tenacity import retry, stop_after_attempt

from stdm.dashboards.boards import Kind
from stdm.dashboards.superset.charts import title
from tests.support import ROOT, free_port, stdm

HEADLINE = """
    select
        format('{:,}', count(*)) as "Sessions",
        format('{:.1f}%', 100 * avg(is_engaged::int)) as "Engagement rate",
        format(
            '{:.1f}%',
            100 * countif(is_escalated and is_engaged is not null and would_show)
            / countif(is_engaged and would_show)
        ) as "Escalation rate",
        format('{:.1f}%', 100 * avg(is_deflected::int) filter (is_engaged)) as "Deflection rate",
        (select format('{:.1f}%', 100 * avg(sign(error_count))) from fct_turns where {where})
            as "Error rate",
        (select format('{:.2f}', quantile_cont(ttfr_ms, 0.95) / 1000) from fct_turns where {where})
            as "p95 TTFR (s)"
    from (
        select *, error_count is not null or end_reason is not null as would_show from fct_sessions
    )
    where {where}
"""

# A canvas holds no text to read back, so the page notes what is written on each.
NOTE_CANVAS_TEXT = """
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        (this.canvas.texts ??= new Set()).add(text);
        fillText.call(this, text, ...place);
    };
"""
CUT_TITLES = """
    () => [...document.querySelectorAll(".header-title, .dynamic-title-input")]
        .filter(box => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + 1)
        .map(box => box.value ?? box.innerText)
"""


class Superset:
    def __init__(self, home, page):
        self.home, self.page, self.requested = home, page, []
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.output = home.root.parent / "said.txt"
        page.on("response", lambda response: self.requested.append(response.url))

    def start(self):
        command = [sys.executable, "-m", "stdm", "superset", "--port", str(self.port)]
        command += ["--home", self.home.root, "--env", ROOT / ".tools/superset"]
        with self.output.open("w") as file:
            self.process = subprocess.Popen(command, stderr=file)
        deadline = time.monotonic() + 900
        while "Ctrl-C" not in self.output.read_text():
            assert self.process.poll() is None, self.output.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.5)

    # On a busy machine, the form can lose what is typed while it is still being drawn.
    @retry(stop=stop_after_attempt(5), reraise=True)
    def sign_in(self):
        self.password = (self.home.state / "superset/password").read_text()
        self.page.goto(f"{self.url}/login/")
        if "/login/" in self.page.url:
            self.page.fill("#username", "admin")
            self.page.fill("#password", self.password)
            self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/welcome/**", timeout=45_000)

    def api(self, method, path, **options):
        token = self.page.request.get(f"{self.url}/api/v1/security/csrf_token/").json()["result"]
        address, headers = f"{self.url}/api/v1/{path}", {"X-CSRFToken": token}
        return self.page.request.fetch(address, method=method, headers=headers, **options)

    def ids(self, kind):
        found = self.api("GET", f"{kind}/?q=(page_size:100)").json()
        assert found["count"] == len(found["result"])
        return {each["uuid"]: each["id"] for each in found["result"]}

    def sql(self, text):
        return self.api("POST", "sqllab/execute/", data={"database_id": 1, "sql": text})

    def open(self, board, query=""):
        self.page.goto(f"{self.url}/superset/dashboard/stdm-{board.slug}/{query}")
        self.expect_drawn(board)

    def expect_drawn(self, board):
        for chart in board.charts:
            drawn = {Kind.NUMBER: ".header-line", Kind.TABLE: "tbody td"}.get(chart.kind, "canvas")
            expect(self.chart(title(chart)).locator(drawn).first).to_be_visible()

    def chart(self, name):
        heading = self.page.locator(".header-title").get_by_text(name, exact=True)
        return self.page.locator(".chart-slice").filter(has=heading)

    def cut_titles(self):
        return self.page.evaluate(CUT_TITLES)

    def expect_on_canvas(self, name, texts):
        self.page.wait_for_function(
            "([canvas, texts]) => texts.every(text => canvas.texts?.has(text))",
            arg=[self.chart(name).locator("canvas").first.element_handle(), texts],
            timeout=15_000,
        )

    def options(self, name):
        """Opens a filter's list."""
        box = self.page.get_by_role("combobox", name=name)
        box.click(force=True)
        return self.page.locator(".ant-select", has=box).locator(".ant-select-item-option")

    def choose(self, name, value):
        self.options(name).get_by_text(value, exact=True).click()
        self.page.keyboard.press("Escape")

    def rows(self, query):
        return stdm(self.home, "sql", query, "--format", "json").json()

    def expect_headline(self, where):
        [numbers] = self.rows(HEADLINE.replace("{where}", where))
        for name, number in numbers.items():
            shown = self.chart(name).locator(".header-line")
            if number is None:
                expect(shown.filter(has_text=re.compile(r"\d"))).to_have_count(0)
            else:
                expect(shown).to_have_text(number)
        return numbers

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def signed_in(home):
    # On Trino, with another suite running, a board can take minutes to draw.
    expect.set_options(timeout=300_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        # Superset draws only the charts that are in view.
        page = browser.new_page(viewport={"width": 1280, "height": 3200})
        page.add_init_script(NOTE_CANVAS_TEXT)
        page.set_default_timeout(300_000)
        served = Superset(home, page)
        try:
            served.start()
            served.sign_in()
            yield served
        finally:
            served.process.kill()
