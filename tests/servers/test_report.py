"""The report in real browsers: what is drawn, what the filters do, and what is never fetched."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from stdm.dashboards import report
from stdm.home import Home
from tests.dashboards.report_support import MARKUP, changed, marked_up
from tests.servers import firefox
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
BROKEN_NAMES = """() => [...document.querySelectorAll("td.text")]
    .filter((cell) => /^\\w+$/.test(cell.textContent.trim()))
    .filter((cell) => {
        const range = new Range();
        range.selectNodeContents(cell.firstChild);
        return new Set([...range.getClientRects()].map((line) => line.top)).size > 1;
    })
    .map((cell) => cell.textContent)"""
NAME = "Look_Up_Order_By_Customer_Email_Address"
LONG_NAME = f"update fct_steps set step_name = '{NAME}' where step_type = 'ACTION_STEP'"
SIX_INCIDENTS = """
    insert into fct_incidents (agent_name, summary, cause, status, first_at, last_at)
    select 'Service_Agent', repeat('error rate 9%, usually 1%; ', 6), repeat('an action; ', 20),
        'resolved', '2026-10-06', '2026-10-06'
    from range(6)
"""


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
    expect(page.locator("#errors .annotation-text")).to_have_text(["1", "filling"])
    assert page.locator("a[*|href='#x']").count() == 0


def test_nothing_is_wider_than_a_phone(page, sample_home):
    page.goto(sample_home.report.as_uri())

    page.set_viewport_size(PHONE)

    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate(OVERFLOWING) == []


def month_page(source, folder):
    return report.write_dated(changed(source, folder, SIX_INCIDENTS, LONG_NAME), None, None)


def assert_well_printed(pdf):
    """On few pages, each filled but for the last, with every name in one piece."""
    command = ["pdftotext", "-bbox", "-", "-"]
    text = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
    pages = text.split("<page ")[1:]
    assert 2 <= len(pages) <= 5
    for each in pages[:-1]:
        lowest = max(map(float, re.findall(r'yMax="([\d.]+)"', each)))
        assert lowest > 0.7 * float(re.search(r'height="([\d.]+)"', each)[1])
    assert f">{NAME}<" in text
    assert ">1,2,3,4,5,6<" in text, "The charts are drawn, with their incidents' numbers."


def test_line_turns_red_when_the_file_is_read_after_its_data_went_stale(
    page, sample_home, tmp_path
):
    home = changed(sample_home, tmp_path, "update log_status set stale_at = '2100-01-01'")
    page.goto(report.refresh(home).as_uri())
    expect(page.locator(".state.well")).to_contain_text("All is well")

    page.clock.set_fixed_time("2100-01-02")
    page.reload()

    expect(page.locator(".state.unwell")).to_contain_text("The data is stale")


@pytest.mark.parametrize("media", ["screen", "print"])
def test_no_name_in_a_table_breaks_on_a_tablet_or_on_paper(page, sample_home, tmp_path, media):
    page.set_viewport_size({"width": 768, "height": 1024})
    page.emulate_media(media=media)

    page.goto(report.refresh(changed(sample_home, tmp_path, LONG_NAME)).as_uri())

    assert page.get_by_role("cell", name=NAME).count()
    assert page.evaluate(BROKEN_NAMES) == []


def test_month_prints_in_firefox(sample_home, tmp_path):
    assert_well_printed(firefox.printed(month_page(sample_home, tmp_path).as_uri(), tmp_path))


def test_month_prints_in_chromium(page, sample_home, tmp_path):
    page.goto(month_page(sample_home, tmp_path).as_uri())

    page.emulate_media(media="print")

    assert page.evaluate(UNDRAWN) == page.evaluate(OVERFLOWING) == []
    assert_well_printed(page.pdf(format="A4"))


def test_real_org_with_one_day_of_test_traffic_has_no_blank_chart(page, tmp_path):
    home = Home(tmp_path)
    # In a process of its own: Dagster and Playwright each want the event loop.
    command = [sys.executable, "-m", "stdm", "run", shared("data/dev-org"), "--home", home.root]
    subprocess.run(command, check=True)

    page.goto(home.report.as_uri())

    expect(page.locator(".notice").first).to_contain_text("There is no live traffic")
    assert page.evaluate(UNDRAWN) == []
