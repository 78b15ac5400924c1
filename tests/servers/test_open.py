"""`stdm open` on the demo, in a real Chromium: from a spike to its step, and numbers by SQL."""

import shutil
from datetime import UTC, datetime
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from stdm import sample
from stdm.dashboards.boards import BOARDS
from stdm.home import Home
from tests.dashboards.pages_support import serving
from tests.servers.test_report import OVERFLOWING, PHONE, UNDRAWN
from tests.support import query, stdm

LIVE = "not is_test and agent_name = 'Service_Agent'"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("demo"))
    # On a fixed day, since the weekday decides how much traffic its incidents have.
    recipe = sample.demo_recipe(datetime(2026, 12, 7, 16, tzinfo=UTC))
    with mock.patch("stdm.sample.demo_recipe", return_value=recipe):
        assert "stdm open --home" in stdm(home, "demo").out.splitlines()[-1]
    return home


@pytest.fixture(scope="module")
def address(demo):
    with serving(demo) as (_, first_line):
        yield first_line


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, address):
    """At the first page. Fails the test if one logs an error or asks another host for anything."""
    origin = address.partition("?")[0]
    context = browser.new_context(base_url=origin)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda ask: ask.url.startswith(origin) or faults.append(ask.url))
    page.goto(address)
    yield page
    context.close()
    assert faults == []


def value(home, sql):
    return next(iter(query(home, sql)[0].values()))


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def first_row(within):
    return within.locator("tr:has(td)").first


def expect_sessions(page, count):
    expect(page.locator("#total")).to_have_text(f"{count:,} session" + "s" * (count != 1))


@pytest.mark.parametrize(
    ("incident", "action", "fault"),
    [
        ("error rate", "Look_Up_Order", "is_error"),
        ("p95 TTFR", "Track_Shipment", "duration_ms > 10000"),
    ],
)
def test_two_clicks_lead_from_the_first_page_to_the_step_at_fault(
    page, demo, incident, action, fault
):
    page.locator(".incidents a", has_text=incident).first.click()
    expect(card(page, "Likely causes")).to_contain_text(action)
    assert page.evaluate(UNDRAWN) == []
    page.locator("#worst .opens").first.click()

    step = page.locator(".step:target, .step:has(:target)")
    expect(step).to_be_in_viewport()
    expect(step).to_contain_text(action)
    step_id = step.get_attribute("id").removeprefix("step-")
    assert value(demo, f"select {fault} from fct_steps where step_id = '{step_id}'")


def test_a_click_on_part_of_a_bar_opens_as_many_sessions_as_it_stands_for(page, demo):
    outcomes = card(page, "Sessions by outcome")
    outcome = outcomes.locator(".key li").nth(1).inner_text()
    day = outcomes.locator(".points tbody tr").nth(20).locator("td").first.text_content().strip()

    outcomes.locator(".trace.bars").nth(1).locator(".point").nth(20).click(force=True)

    rows = f"session_date = '{day}' and outcome = '{outcome}' and not is_test"
    expect_sessions(page, value(demo, f"select count(*) from fct_sessions where {rows}"))


def test_a_click_on_a_line_opens_the_sessions_of_that_series_and_day(page, demo):
    rates = card(page, "Deflection and escalation")

    rates.scroll_into_view_if_needed()
    spot = rates.locator(".trace.scatter").nth(1).locator(".point").nth(20).bounding_box()
    page.mouse.click(spot["x"], spot["y"], delay=50)

    expect(page.locator(".behind")).to_contain_text("Escalation rate")
    [day] = parse_qs(urlsplit(page.url).query)["period"]
    rows = f"session_date = '{day}' and is_escalated and not is_test"
    expect_sessions(page, value(demo, f"select count(*) from fct_sessions where {rows}"))


def test_the_keyboard_alone_leads_from_a_chart_to_its_sessions(page):
    outcomes = card(page, "Sessions by outcome")
    outcomes.locator("summary").focus()

    for key in ("Enter", "Tab"):
        page.keyboard.press(key)
    count = int(page.locator(":focus").inner_text())
    page.keyboard.press("Enter")

    expect_sessions(page, count)


def test_the_filters_survive_a_reload_a_link_and_back_and_the_token_is_in_no_address(page, demo):
    first, last = query(demo, "select min(session_date) + 3, max(session_date) from fct_sessions")[
        0
    ].values()
    rows = f"{LIVE} and agent_version = 'v4' and session_date >= '{first}'"
    count = value(demo, f"select count(*) from fct_sessions where {rows}")
    tile = page.locator("[data-metric=session_count] .value")
    assert "token" not in page.url

    page.get_by_label("From").fill(str(first))
    page.select_option("[name=agent]", "Service_Agent")
    page.select_option("[name=version]", "v4")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url(f"**period={first}..{last}*")
    page.reload()
    expect(tile).to_have_text(f"{count:,}")
    page.locator(".tabs").get_by_role("link", name="Sessions").click()
    expect_sessions(page, count)
    page.go_back()

    expect(tile).to_have_text(f"{count:,}")
    expect(page.locator("[name=version]")).to_have_value("v4")


@pytest.mark.parametrize(
    ("path", "title", "written", "sql"),
    [
        (
            "overview",
            "Error rate",
            "{:.1%}",
            f"select avg((error_count > 0)::int) from fct_turns where {LIVE}",
        ),
        (
            "latency",
            "Slowest topics",
            "{:.2f} s",
            f"select quantile_cont(ttfr_ms, 0.95) / 1000 as p from fct_turns where {LIVE} "
            "group by topic order by p desc",
        ),
        (
            "errors",
            "Error patterns",
            "{:,}",
            f"select count(*) from fct_errors where {LIVE} group by error_pattern order by 1 desc",
        ),
        (
            "topics",
            "Busiest topics",
            "{:,}",
            f"select count(*) from fct_turns where {LIVE} and is_user_turn "
            "group by topic order by 1 desc",
        ),
        ("cost", "Action cost", "${:,.2f}", f"select sum(cost_usd) from fct_sessions where {LIVE}"),
        ("pipeline", "Deliveries", "{:,}", "select count(distinct delivery) from log_deliveries"),
        (
            "findings",
            None,
            "{:,}",
            f"select count(distinct session_id) from fct_findings where {LIVE} "
            "group by finding, subject order by 1 desc",
        ),
        (
            "compare",
            None,
            "{:,}",
            f"select count(*) from fct_sessions where {LIVE} and agent_version = 'v4'",
        ),
        ("sessions", None, "{:,.2f} s", f"select max(ttfr_ms) / 1000 from fct_turns where {LIVE}"),
        ("deliveries", None, "{:,}", "select sum(row_count) from log_deliveries"),
    ],
    ids=lambda each: each if str(each).isalpha() else "",
)
def test_a_pages_leading_number_agrees_with_sql(page, demo, path, title, written, sql):
    page.goto(f"{path}?period=all&agent=Service_Agent&before=v3&after=v4&sort=wait")

    within = card(page, title) if title else page.locator("main")
    numbers = within.locator(".value").or_(first_row(within).locator("td")).all_inner_texts()

    assert written.format(value(demo, sql)) in map(str.strip, numbers)


def test_every_page_fits_a_phone_and_draws_its_charts(page, demo):
    page.set_viewport_size(PHONE)
    incident = value(demo, "select incident_id from fct_incidents")
    session = value(demo, "select session_id from fct_errors")
    others = ["incidents", "sessions", "findings", "compare", "deliveries", "deliveries/1"]

    for path in [
        *(b.slug for b in BOARDS),
        *others,
        f"incidents/{incident}",
        f"sessions/{session}",
    ]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        assert page.evaluate(UNDRAWN) == page.evaluate(OVERFLOWING) == [], path
