"""The real Superset on the demo's org, seen through Chromium. The tests share one server."""

import json
import os
import re
import shutil
import signal
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import duckdb
import pytest
from playwright.sync_api import expect

from stdm import sample
from stdm.dashboards.boards import BOARDS, CHARTS, Filter, Kind
from stdm.dashboards.superset.charts import title
from stdm.dashboards.superset.datasets import uuid_of
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.metrics import METRICS
from stdm.publishing import postgres
from tests.servers import postgres_cluster, superset_browser
from tests.support import export, files_holding, rows_by_table, run, stdm

NOW = datetime.now(UTC)
ZONE = ZoneInfo("Asia/Kolkata")
OVERVIEW, LATENCY, ERRORS, TOPICS, COST, PIPELINE = BOARDS
ODD_AGENT = "<b id=odd>O'Brien</b>"
ODD_TOPIC = "<i>x'); drop table fct_turns; --</i>"


def exported(home, folder, database):
    path = folder / "stdm.zip"
    stdm(home, "superset", "export", path, "--database", database)
    return {"name": path.name, "mimeType": "application/zip", "buffer": path.read_bytes()}


def import_again(superset, folder):
    form = {"bundle": exported(superset.home, folder, "duckdb")}
    assert superset.api("POST", "assets/import/", multipart=form).ok


def between(start, end):
    """A dashboard's query string, as the Dates filter would set it."""
    dates, name = f"'{start.isoformat()} : {end.isoformat()}'", "NATIVE_FILTER-dates"
    chosen = f"id:{name},extraFormData:(time_range:{dates}),filterState:(value:{dates})"
    return f"?native_filters=({name}:({chosen}))"


def latest_errors(superset):
    [chart] = (each for each in ERRORS.charts if each.title.startswith("Latest errors"))
    return superset.chart(chart.title)


def measured(superset, dataset_id, metrics, columns=()):
    query = {"metrics": list(metrics), "columns": list(columns)}
    body = {"datasource": {"id": dataset_id, "type": "table"}, "queries": [query]}
    reply = superset.api("POST", "chart/data", data=body)
    assert reply.ok, reply.text()
    return reply.json()["result"][0]["data"]


def listed(superset):
    superset.page.goto(f"{superset.url}/dashboard/list/")
    return superset.page.get_by_role("link", name="Agentforce: ")


@pytest.fixture(scope="module")
def conversations():
    return list(sample.generate(sample.demo_recipe(NOW)))


@pytest.fixture(scope="module")
def superset(tmp_path_factory, conversations):
    folder = tmp_path_factory.mktemp("superset")
    home = Home(folder / "o'brien #1 [home]")
    home.root.mkdir()
    (home.root / "stdm.toml").write_text(f'time_zone = "{ZONE}"')
    run(home, export(folder / "first", rows_by_table(conversations[:-60])), as_of=NOW.isoformat())
    with superset_browser.signed_in(home) as served:
        yield served


@pytest.fixture(scope="module", params=BOARDS, ids=lambda board: board.slug)
def board(superset, request):
    """Opened once for all the tests that take it."""
    superset.open(request.param)
    return request.param


def test_every_chart_shows_data_with_its_title_and_labels_at_1280_px(superset, board):
    shown = superset.page.locator(".grid-container").inner_text()
    assert not re.search("No results|No data|Unexpected error|Data error", shown)
    assert superset.cut_titles() == []
    for chart in (each for each in board.charts if each.kind is Kind.BARS):
        bars = superset.rows(chart.select("not is_test"))
        superset.expect_on_canvas(chart.title, [bar[chart.dimensions[0].label] for bar in bars])
    if folder := os.environ.get("SCREENSHOTS"):
        superset.page.wait_for_timeout(1500)
        superset.page.screenshot(path=f"{folder}/{board.slug}.png")


def test_chart_that_ignores_a_filter_says_so_by_its_title(superset, board):
    for chart in (each for each in board.charts if each.scope):
        heading = superset.chart(title(chart)).locator(".header-title")
        scope = heading.evaluate("heading => getComputedStyle(heading, '::after').content")
        assert scope == f'"{chart.scope}"'


def test_every_dashboard_links_to_the_others(superset, board):
    links = superset.page.locator(".dashboard-markdown").get_by_role("link")

    assert links.evaluate_all("links => links.map(link => [link.text, link.href])") == [
        [each.title, f"{superset.url}/superset/dashboard/stdm-{each.slug}/"]
        for each in BOARDS
        if each is not board
    ]


def test_clear_all_leaves_the_charts_and_adds_test_traffic(superset, board):
    clear_all = superset.page.get_by_role("button", name="Clear all")
    if Filter.TRAFFIC not in board.filters:
        expect(clear_all).to_be_disabled()
        return

    with superset.page.expect_response("**/chart/data?form_data=*slice_id*"):
        clear_all.click()

    superset.expect_drawn(board)
    if board is OVERVIEW:
        superset.expect_headline("true")


def test_overview_is_listed_first_and_a_link_opens_its_dashboard(superset):
    dashboards = listed(superset)
    expect(dashboards).to_have_text([f"Agentforce: {board.title}" for board in BOARDS])

    dashboards.last.click()
    superset.page.get_by_role("link", name=ERRORS.title, exact=True).click()

    superset.expect_drawn(ERRORS)


def test_version_and_channel_narrow_to_the_agent(superset):
    superset.open(OVERVIEW)
    superset.choose("Agent", "Phone_Agent")

    for name, column in (("Version", "agent_version"), ("Channel", "channel")):
        query = f"select distinct {column} as value from fct_sessions where {{}}"
        own = [row["value"] for row in superset.rows(query.format("agent_name = 'Phone_Agent'"))]
        assert len(own) < len(superset.rows(query.format("true")))
        options = superset.options(name)
        expect(options).to_have_count(len(own))
        assert set(options.all_inner_texts()) == {value or "<NULL>" for value in own}
        superset.page.keyboard.press("Escape")


def test_latest_errors_reach_back_to_the_first(superset):
    errors = superset.rows(
        "select session_id from fct_errors where not is_test order by started_at"
    )
    superset.open(ERRORS)

    latest_errors(superset).locator(".pagination li").last.click()

    assert len(errors) > 100
    expect(latest_errors(superset).locator("tbody tr").last).to_contain_text(
        errors[0]["session_id"]
    )


def expect_errors_of_an_evening(superset):
    evenings = f"""
        select cast(local as date) as day, count(*) as errors
        from (select timezone('{ZONE}', timezone('UTC', started_at)) as local, * from fct_errors)
        where not is_test and hour(local) between 16 and 22
        group by day order by errors desc limit 1
    """
    [worst] = superset.rows(evenings)
    start, end = (datetime.fromisoformat(f"{worst['day']} {hour}:00") for hour in (16, 23))

    superset.open(ERRORS, between(start, end))

    expect(latest_errors(superset).locator("tbody tr")).to_have_count(worst["errors"])


def test_dates_keep_the_time_of_day_in_the_homes_zone(superset):
    expect_errors_of_an_evening(superset)


def test_every_declared_metric_of_a_dataset_can_be_charted(superset):
    ids = superset.ids("dataset")
    for dataset in dict.fromkeys(chart.dataset for chart in CHARTS):
        if names := {name for name, metric in METRICS.items() if metric.fact == dataset.fact}:
            [row] = measured(superset, ids[uuid_of("dataset", dataset.name)], names)
            assert set(row) == names

    by_hand = """
        select quantile_cont(ttfr_ms, 0.95) as ttfr_p95_ms, avg(sign(error_count)) as error_rate
        from fct_turns
    """
    [expected] = superset.rows(by_hand)
    assert measured(superset, ids[uuid_of("dataset", "turns")], expected) == [
        pytest.approx(expected)
    ]


def test_no_two_columns_or_metrics_of_a_dataset_have_one_name(superset):
    for number in superset.ids("dataset").values():
        dataset = superset.api("GET", f"dataset/{number}").json()["result"]
        for kind in ("column", "metric"):
            shown = [
                (each["verbose_name"] or each[f"{kind}_name"]).lower()
                for each in dataset[f"{kind}s"]
            ]
            assert len(set(shown)) == len(shown), sorted(shown)


def test_run_published_meanwhile_shows_and_equals_stdm_sql(superset, conversations, tmp_path):
    def renamed(cell):
        if not isinstance(cell, str):
            return cell
        return cell.replace("Service_Agent", ODD_AGENT).replace("Order_Status", ODD_TOPIC)

    superset.open(OVERVIEW)
    before = superset.expect_headline("not is_test")
    tables = {
        name: [{column: renamed(cell) for column, cell in row.items()} for row in rows]
        for name, rows in rows_by_table(conversations[-60:]).items()
    }
    run(superset.home, export(tmp_path, tables), as_of=NOW.isoformat())
    superset.open(OVERVIEW)

    assert superset.expect_headline("not is_test")["Sessions"] != before["Sessions"]


def test_agent_named_with_html_and_a_quote_can_be_filtered_on(superset):
    page = superset.page
    superset.choose("Agent", ODD_AGENT)
    page.get_by_role("button", name="Apply filters").click()

    superset.expect_headline(f"not is_test and agent_name = $${ODD_AGENT}$$")
    assert page.locator("#odd").count() == 0


def test_topic_named_with_html_and_sql_is_text_in_tables_and_tooltips(superset):
    superset.open(TOPICS)
    expect(superset.chart("Busiest topics")).to_contain_text(ODD_TOPIC)
    assert superset.page.locator("#odd, .chart-slice td i").count() == 0

    superset.open(COST)
    canvas = superset.chart("Flex Credits by agent").locator("canvas")
    tooltip = superset.page.locator(".echarts-tooltip", has_text=ODD_AGENT)
    # The renamed agent has only the last day or two. A chart ignores the mouse until it is drawn.
    for from_right in [*range(15, 130, 5)] * 3:
        canvas.hover(position={"x": canvas.bounding_box()["width"] - from_right, "y": 200})
        superset.page.wait_for_timeout(500)
        if tooltip.count():
            break
    assert tooltip.count()


def test_whole_days_are_those_of_the_homes_zone_for_sessions_and_turns(superset):
    start, end = (NOW.date() - timedelta(days) for days in (12, 5))
    since, until = (
        datetime(day.year, day.month, day.day, tzinfo=ZONE).astimezone(UTC).replace(tzinfo=None)
        for day in (start, end)
    )

    superset.open(OVERVIEW, between(start, end))

    superset.expect_headline(f"not is_test and started_at >= '{since}' and started_at < '{until}'")


def test_org_with_only_test_traffic_sees_it(superset, tmp_path):
    warehouse = superset.home.warehouse
    original = shutil.copy(warehouse, tmp_path / "original")
    with duckdb.connect(changed := shutil.copy(warehouse, tmp_path / "changed.duckdb")) as con:
        con.execute("delete from fct_sessions where not is_test")
    changed.replace(warehouse)
    try:
        import_again(superset, tmp_path)
        superset.open(OVERVIEW)
        superset.expect_headline("is_test")
        expect(superset.chart("About this data")).to_contain_text("All of it is test traffic.")
    finally:
        original.replace(warehouse)
        import_again(superset, tmp_path)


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


def save_own_chart(superset, dataset_id):
    """Of a metric and a calculated column that she adds to one of our datasets."""
    path = f"dataset/{dataset_id}"
    stored = superset.api("GET", path).json()["result"]
    added = {
        "metrics": {"metric_name": "slowest", "expression": "max(ttfr_ms)", "d3format": ",d"},
        "columns": {"column_name": "initial", "expression": "left(agent_name, 1)"},
    }
    body = {
        kind: [{key: each[key] for key in ("id", *own)} for each in stored[kind]] + [own]
        for kind, own in added.items()
    }
    assert superset.api("PUT", path, data=body).ok
    params = {"viz_type": "table", "groupby": ["initial"], "metrics": ["slowest"]}
    chart = {"slice_name": "Mine", "viz_type": "table", "params": json.dumps(params)}
    source = {"datasource_id": dataset_id, "datasource_type": "table"}
    return superset.api("POST", "chart/", data=chart | source).json()["id"]


def test_next_start_puts_ours_back_in_place_and_keeps_what_a_user_added(superset):
    own_chart = save_own_chart(superset, superset.ids("dataset")[uuid_of("dataset", "turns")])
    before = {kind: superset.ids(kind) for kind in ("chart", "dataset", "dashboard")}
    dashboard = f"dashboard/{before['dashboard'][uuid_of('dashboard', COST.slug)]}"
    assert superset.api("PUT", dashboard, data={"dashboard_title": "Outdated"}).ok
    chart = f"chart/{before['chart'][uuid_of('chart', 'Sessions')]}"
    dataset = f"dataset/{before['dataset'][uuid_of('dataset', 'turns')]}"
    assert superset.api("PUT", chart, data={"slice_name": "Outdated"}).ok
    assert superset.api("PUT", dataset, data={"sql": "select 1 as outdated"}).ok

    superset.process.send_signal(signal.SIGINT)
    assert superset.process.wait(20) == 0
    assert not superset.is_listening()
    superset.start()

    assert {kind: superset.ids(kind) for kind in before} == before
    assert len(before["chart"]) == len(CHARTS) + 1
    assert superset.api("GET", chart).json()["result"]["slice_name"] == "Sessions"
    assert "fct_turns" in superset.api("GET", dataset).json()["result"]["sql"]
    expect(listed(superset)).to_have_text([f"Agentforce: {board.title}" for board in BOARDS])
    superset.page.goto(f"{superset.url}/explore/?slice_id={own_chart}")
    [slowest] = superset.rows("select max(ttfr_ms) as ms from fct_turns where agent_name ^@ 'P'")
    expect(superset.page.locator(".slice_container")).to_contain_text(f"P{slowest['ms']:,}")


def test_dashboard_importer_also_takes_the_exported_bundle(superset, tmp_path):
    form = {"formData": exported(superset.home, tmp_path, "duckdb"), "overwrite": "true"}

    reply = superset.api("POST", "dashboard/import/", multipart=form)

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
        expect_errors_of_an_evening(superset)


def test_superset_does_not_outlive_a_killed_stdm(superset):
    superset.process.kill()

    deadline = time.monotonic() + 10
    while superset.is_listening():
        assert time.monotonic() < deadline
        time.sleep(0.1)
