"""The report in a real Chromium: what is drawn, what the filters do, and what is never fetched."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from stdm.dashboards import report
from stdm.home import Home
from tests.dashboards.report_support import MARKUP, changed, marked_up
from tests.support import shared, stdm

PHONE = {"width": 360, "height": 740}
UNDRAWN = """() => [...document.querySelectorAll(".chart")]
    .filter((plot) => ![...plot.querySelectorAll(".point, .js-line")]
        .some((mark) => mark.getBoundingClientRect().width > 1))
    .map((plot) => plot.ariaLabel)"""
OVERFLOWING = """() => [...document.querySelectorAll(".card")]
    .filter((card) => card.scrollWidth > card.clientWidth
        || card.getBoundingClientRect().right > innerWidth)
    .map((card) => card.querySelector("h3").textContent)"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test if the page logs an error or asks for anything but its own file."""
    context = browser.new_context(offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda ask: ask.is_navigation_request() or faults.append(ask.url))
    yield page
    context.close()
    assert faults == []


def test_every_choice_of_the_filters_draws_its_charts_and_agrees_with_sql(page, sample_home):
    counts = """
        select if(is_test, 'Test', 'Live') as traffic, agent_name, count(*) as sessions
        from fct_sessions group by is_test, rollup (agent_name) order by all
    """
    page.goto(sample_home.report.as_uri())

    for row in stdm(sample_home, "sql", counts, "--format", "json").json():
        page.select_option("#traffic", row["traffic"])
        page.select_option("#agent", label=row["agent_name"] or "All agents")
        expect(page.locator("[data-metric=session_count] .value")).to_have_text(
            str(row["sessions"])
        )
        assert page.locator(".chart").count() >= 4
        assert page.evaluate(UNDRAWN) == []


def test_names_with_markup_are_text_in_filters_legends_and_tooltips(page, sample_home, tmp_path):
    page.goto(report.refresh(changed(sample_home, tmp_path, *marked_up(sample_home))).as_uri())

    page.select_option("#agent", label=MARKUP)
    topics = page.get_by_role("img", name="User turns by topic")
    topics.hover(position={"x": 140, "y": 120})

    expect(topics.locator(".hoverlayer")).to_contain_text(MARKUP[:31])
    expect(page.locator("#topics .key")).to_contain_text(MARKUP)
    expect(page.locator("#incidents")).to_contain_text(f"{MARKUP}: {MARKUP}")
    expect(page.locator("#errors .annotation-text")).to_have_text("1")
    assert page.locator("a[*|href='#x']").count() == 0


def test_nothing_is_wider_than_a_phone(page, sample_home):
    page.goto(sample_home.report.as_uri())

    page.set_viewport_size(PHONE)

    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(OVERFLOWING) == []


def test_month_prints_on_three_pages_at_most(page, sample_home, tmp_path):
    page.goto(report.write_month(changed(sample_home, tmp_path), None, "Service_Agent").as_uri())

    page.emulate_media(media="print")

    assert page.evaluate(UNDRAWN) == page.evaluate(OVERFLOWING) == []
    assert 1 <= page.pdf(format="A4").count(b"/Type /Page\n") <= 3


def test_real_org_with_one_day_of_test_traffic_has_no_blank_chart(page, tmp_path):
    home = Home(tmp_path)
    # In a process of its own: Dagster and Playwright each want the event loop.
    command = [sys.executable, "-m", "stdm", "run", shared("data/dev-org"), "--home", home.root]
    subprocess.run(command, check=True)

    page.goto(home.report.as_uri())

    expect(page.locator(".notice").first).to_contain_text("There is no live traffic")
    assert page.evaluate(UNDRAWN) == []
