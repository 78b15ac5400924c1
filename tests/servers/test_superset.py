"""The real Superset on the demo's org, seen through Chromium. The tests share one server."""

import json
import os
import re
import shutil
import signal
import time
from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from playwright.sync_api import expect

from stdm import sample
from stdm.dashboards.boards import BOARDS, CHARTS
from stdm.dashboards.superset.charts import uuid_of
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.publishing import postgres
from tests.servers import postgres_cluster, superset_browser
from tests.support import export, files_holding, rows_by_table, run, stdm

NOW = datetime.now(UTC)
ODD_AGENT = "<b id=odd>O'Brien</b>"
ODD_TOPIC = "<i>x'); drop table fct_turns; --</i>"


def exported(home, folder, database):
    path = folder / "stdm.zip"
    stdm(home, "superset", "export", path, "--database", database)
    return {"name": path.name, "mimeType": "application/zip", "buffer": path.read_bytes()}


@pytest.fixture(scope="module")
def conversations():
    return list(sample.generate(sample.demo_recipe(NOW)))


@pytest.fixture(scope="module")
def superset(tmp_path_factory, conversations):
    folder = tmp_path_factory.mktemp("superset")
    home = Home(folder / "o'brien #1 [home]")
    run(home, export(folder / "first", rows_by_table(conversations[:-60])), as_of=NOW.isoformat())
    with superset_browser.signed_in(home) as served:
        yield served


@pytest.mark.parametrize("board", BOARDS, ids=lambda board: board.slug)
def test_every_chart_shows_data(superset, board):
    superset.open(board)

    shown = superset.page.locator(".grid-container").inner_text()
    assert not re.search("No results|No data|Unexpected error|Data error", shown)
    if folder := os.environ.get("SCREENSHOTS"):
        superset.page.wait_for_timeout(1500)
        superset.page.screenshot(path=f"{folder}/{board.slug}.png")


def test_run_published_meanwhile_shows_and_equals_stdm_sql(superset, conversations, tmp_path):
    def renamed(cell):
        if not isinstance(cell, str):
            return cell
        return cell.replace("Service_Agent", ODD_AGENT).replace("Order_Status", ODD_TOPIC)

    superset.open(BOARDS[0])
    before = superset.expect_headline("not is_test")
    tables = {
        name: [{column: renamed(cell) for column, cell in row.items()} for row in rows]
        for name, rows in rows_by_table(conversations[-60:]).items()
    }
    run(superset.home, export(tmp_path, tables), as_of=NOW.isoformat())
    superset.open(BOARDS[0])

    assert superset.expect_headline("not is_test")["Sessions"] != before["Sessions"]


def test_agent_named_with_html_and_a_quote_can_be_filtered_on(superset):
    page = superset.page
    page.get_by_role("combobox", name="Agent").click(force=True)
    page.locator(".ant-select-item-option").get_by_text(ODD_AGENT).click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Apply filters").click()

    superset.expect_headline(f"not is_test and agent_name = $${ODD_AGENT}$$")
    assert page.locator("#odd").count() == 0


def test_topic_named_with_html_and_sql_is_text_in_tables_and_tooltips(superset):
    superset.open(BOARDS[3])
    expect(superset.chart("Busiest topics")).to_contain_text(ODD_TOPIC)
    assert superset.page.locator("#odd, .chart-slice td i").count() == 0

    superset.open(BOARDS[4])
    canvas = superset.chart("Flex Credits by agent").locator("canvas")
    tooltip = superset.page.locator(".echarts-tooltip", has_text=ODD_AGENT)
    # The renamed agent has only the last day or two. A chart ignores the mouse until it is drawn.
    for from_right in [*range(15, 130, 5)] * 3:
        canvas.hover(position={"x": canvas.bounding_box()["width"] - from_right, "y": 200})
        superset.page.wait_for_timeout(500)
        if tooltip.count():
            break
    assert tooltip.count()


def test_dates_filter_reaches_sessions_and_turns(superset):
    start, end = (NOW.date() - timedelta(days) for days in (12, 5))
    dates, name = f"'{start} : {end}'", "NATIVE_FILTER-dates"
    chosen = f"id:{name},extraFormData:(time_range:{dates}),filterState:(value:{dates})"

    superset.open(BOARDS[0], f"?native_filters=({name}:({chosen}))")

    superset.expect_headline(f"not is_test and started_at >= '{start}' and started_at < '{end}'")


def test_org_with_only_test_traffic_sees_it(superset, tmp_path):
    warehouse = superset.home.warehouse
    original = shutil.copy(warehouse, tmp_path / "original")
    with duckdb.connect(changed := shutil.copy(warehouse, tmp_path / "changed.duckdb")) as con:
        con.execute("delete from fct_sessions where not is_test")
    changed.replace(warehouse)
    try:
        superset.open(BOARDS[0])
        superset.expect_headline("is_test")
        expect(superset.chart("About this data")).to_contain_text("All of it is test traffic.")
    finally:
        original.replace(warehouse)


def test_connection_reads_the_marts_and_nothing_else(superset):
    part = str(next(superset.home.lake.rglob("*.parquet"))).replace("'", "''")

    assert superset.sql("select count(*) from fct_turns").ok
    assert "disabled by configuration" in superset.sql(f"select * from read_blob('{part}')").text()
    assert not superset.sql("set enable_external_access = true").ok
    assert not superset.sql("delete from fct_turns").ok


def test_browser_reached_no_other_host(superset):
    assert superset.requested
    assert [url for url in superset.requested if superset.url not in url] == []


def test_secrets_are_in_their_own_files_and_only_the_owner_reads_them(superset):
    folder = superset.home.state / "superset"

    assert {(folder / name).stat().st_mode & 0o777 for name in ("password", "secret-key")} == {
        0o600
    }
    assert files_holding(superset.home.logs, superset.password) == []
    assert superset.password not in superset.output.read_text()


def test_it_stops_cleanly_and_the_next_start_updates_in_place(superset):
    before = {kind: superset.ids(kind) for kind in ("chart", "dataset", "dashboard")}
    chart = f"chart/{before['chart'][uuid_of('chart', 'Sessions')]}"
    dataset = f"dataset/{before['dataset'][uuid_of('dataset', 'turns')]}"
    assert superset.api("PUT", chart, data={"slice_name": "Outdated"}).ok
    assert superset.api("PUT", dataset, data={"sql": "select 1 as outdated"}).ok

    superset.process.send_signal(signal.SIGINT)
    assert superset.process.wait(20) == 0
    assert not superset.is_listening()
    superset.start()

    assert {kind: superset.ids(kind) for kind in before} == before
    assert len(before["chart"]) == len(CHARTS)
    assert superset.api("GET", chart).json()["result"]["slice_name"] == "Sessions"
    assert "fct_turns" in superset.api("GET", dataset).json()["result"]["sql"]


@pytest.mark.parametrize(("importer", "field"), [("dashboard", "formData"), ("assets", "bundle")])
def test_both_importers_take_the_exported_bundle(superset, tmp_path, importer, field):
    form = {field: exported(superset.home, tmp_path, "duckdb"), "overwrite": "true"}

    reply = superset.api("POST", f"{importer}/import/", multipart=form)

    assert reply.ok, reply.text()
    assert len(superset.ids("dashboard")) == len(BOARDS)


def test_bundle_for_postgres_shows_the_same_numbers(superset, tmp_path, monkeypatch):
    with postgres_cluster.running() as cluster:
        monkeypatch.setenv("STDM_POSTGRES_URL", cluster.new_database())
        with superset.home.lock():
            postgres.publish(Lake.open(superset.home))
        form = {
            "bundle": exported(superset.home, tmp_path, "postgres"),
            "passwords": json.dumps({"databases/stdm.yaml": postgres_cluster.PASSWORD}),
        }
        reply = superset.api("POST", "assets/import/", multipart=form)
        assert reply.ok, reply.text()

        # DuckDB has no such schema.
        assert superset.sql("select count(*) from stdm.fct_turns").ok
        for board in reversed(BOARDS):
            superset.open(board)
        superset.expect_headline("not is_test")


def test_superset_does_not_outlive_a_killed_stdm(superset):
    superset.process.kill()

    deadline = time.monotonic() + 10
    while superset.is_listening():
        assert time.monotonic() < deadline
        time.sleep(0.1)
