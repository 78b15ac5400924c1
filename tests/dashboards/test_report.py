import html
import subprocess
import sys

import pytest

from stdm.dashboards import report
from stdm.dashboards.report.query import MOST_ROWS
from tests.dashboards.report_support import (
    INCIDENT,
    MARKUP,
    changed,
    everywhere,
    figures,
    first_view,
    marked_up,
    tiles,
)
from tests.support import query, stdm


def test_bands_hold_their_start_and_the_last_is_open(sample_home, tmp_path):
    waits = "update fct_turns set ttfr_ms = if(turn_date = '2026-10-05', 2000, 20000)"
    view = first_view(report.refresh(changed(sample_home, tmp_path, waits)))

    figure = figures(view)["Turns by time to first response"]

    shares = zip(figure["x"], figure["series"][0]["y"], strict=True)
    assert [band for band, share in shares if share] == ["2-3 s", "20+ s"]


def test_incident_is_marked_on_its_local_day_for_its_own_agent(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, INCIDENT)
    home.settings_file.write_text('time_zone = "Asia/Tokyo"')

    views = report.recent(home).views
    marked = [(v.where.is_test, v.where.agent) for v in views if v.rows["Recent incidents"]]
    view = first_view(report.refresh(home))

    assert marked == [(False, None), (False, "Service_Agent")]
    assert "1 open incident" in view
    assert figures(view)["Error rate by day"]["incidents"] == [
        {"number": 1, "first": "2026-10-07", "last": "2026-10-07"}
    ]


def test_last_day_is_marked_as_filling_and_a_day_without_rows_is_a_gap(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, "delete from fct_turns where turn_date = '2026-10-06'")

    view = first_view(report.refresh(home))

    figure = figures(view)["Error rate by day"]
    assert figure["filling"] == "2026-10-07"
    assert [value is None for value in figure["series"][0]["y"]] == [False, True, False]
    assert view.count('"when">5 Oct to 7 Oct 2026<') == len(tiles(view))


def test_agents_are_set_against_the_pages_own_earlier_period(sample_home, tmp_path):
    home = changed(
        sample_home,
        tmp_path,
        "insert into agg_agent_daily (metric_date, is_test) values ('2026-09-17', false)",
        """insert into fct_sessions (session_date, agent_name, is_test)
        select day, agent, false from (values
            (date '2026-09-17', 'Stopped', 90), ('2026-09-23', 'Even', 50),
            ('2026-09-24', 'Even', 100)
        ) as given (day, agent, sessions), range(sessions)""",
    )

    rows = report.recent(home).views[0].rows["Agents"]

    # 14 days against the 7 that there are before them.
    assert [(r["Agent"], r["Sessions"], r["Sessions before"], r["Change"]) for r in rows[:2]] == [
        ("Even", 100, 50, 0),
        ("Stopped", 0, 90, -1),
    ]


def test_page_is_bounded_however_many_days_agents_and_topics(sample_home, tmp_path):
    grow = """
        insert into TABLE select * exclude (n) replace (
            {0} - (n % 90)::int as {0}, agent_name || n % 40 as agent_name {1}
        ) from TABLE, range(120) as copies (n)
    """
    home = changed(
        sample_home,
        tmp_path,
        grow.format("metric_date", "").replace("TABLE", "agg_agent_daily"),
        grow.format("session_date", "").replace("TABLE", "fct_sessions"),
        grow.format("turn_date", ", topic || n as topic").replace("TABLE", "fct_turns"),
    )

    live = [view for view in report.recent(home).views if not view.where.is_test]

    assert len(live) == 1 + report.MOST_AGENTS
    assert str(live[0].both) == "10 Sep to 7 Oct 2026"
    assert len(live[0].rows["Busiest topics"]) == MOST_ROWS
    credits = figures(first_view(report.refresh(home)))["Flex Credits by agent"]
    assert [series["name"] for series in credits["series"]][7:] == ["(other)"]


def test_row_dated_in_the_future_does_not_move_the_window(sample_home, tmp_path):
    stray = "update agg_agent_daily set metric_date = '2062-10-06' where agent_name = 'SearchAgent'"

    view = report.recent(changed(sample_home, tmp_path, stray)).views[0]

    assert str(view.current) == "5 Oct to 7 Oct 2026"


def test_names_with_markup_are_text(sample_home, tmp_path):
    path = report.refresh(changed(sample_home, tmp_path, *marked_up(sample_home)))

    assert "<b>x</b>" not in path.read_text(encoding="utf-8")
    assert MARKUP in html.unescape(first_view(path))
    assert figures(first_view(path))["User turns by topic"]["series"][0]["name"] == MARKUP


def test_org_with_only_test_traffic_and_no_audit_data_is_shown_and_told(sample_home, tmp_path):
    home = changed(
        sample_home,
        tmp_path,
        *everywhere(sample_home, "is_test", "update TABLE set is_test = true"),
        "update fct_sessions set llm_call_count = null, total_tokens = null",
        "delete from fct_llm_calls",
    )

    view = first_view(report.refresh(home))

    assert "There is no live traffic" in view
    assert tiles(view)["session_count"][0] == str(len(query(home, "from fct_sessions")))
    assert "Tokens by model" not in figures(view)
    assert tiles(view)["total_tokens"] == ("\N{EN DASH}", "No audit data.")


@pytest.mark.parametrize(
    ("statement", "explanation"),
    [
        ("update fct_sessions set session_date = null", "Sessions with no time"),
        ("delete from fct_sessions", "No dated session has been loaded"),
    ],
)
def test_nothing_to_chart_is_explained(sample_home, tmp_path, statement, explanation):
    home = changed(sample_home, tmp_path, "delete from agg_agent_daily", statement)

    assert explanation in first_view(report.refresh(home))


def test_writing_the_report_imports_nothing_heavy(sample_home, tmp_path):
    home = changed(sample_home, tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "stdm", "report", "--home", home.root]

    done = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.strip() == str(home.report)
    assert not imported & {"pandas", "plotly", "dagster", "dbt", "great_expectations"}


def test_home_with_no_warehouse_is_a_wrong_call(home):
    assert stdm(home, "report").status == 2


def test_month_has_live_and_test_credits_wherever_it_is_shown(sample_home, tmp_path):
    by_traffic = "select sum(credits) as used from fct_charges group by is_test order by is_test"
    live, test = (row["used"] for row in query(sample_home, by_traffic))
    home = changed(sample_home, tmp_path)
    home.settings_file.write_text(f"[cost]\nmonthly_credit_budget = {live}")

    month = report.dated(home, None, None, is_test=False).views[0]
    board = report.recent(sample_home).views[0]

    for view, budget in ((month, "Over the budget"), (board, "No budget")):
        [row] = view.rows["Flex Credits, live and test"]
        assert (row["Live"], row["Test"], row["Total"]) == (live, test, live + test)
        assert "unknown" in row["Outlook"]
        assert budget in row["Outlook"]
    assert (
        f"{live:,.0f} live, {test:,.0f} test" in stdm(sample_home, "status", "--format", "csv").out
    )


def test_month_without_steps_or_usage_has_unknown_credits(sample_home, tmp_path):
    emptied = "delete from agg_action_daily", "update agg_agent_daily set costed_session_count = 0"

    page = report.dated(changed(sample_home, tmp_path, *emptied), None, None, is_test=False)

    [row] = page.views[0].rows["Flex Credits, live and test"]
    assert [row[label] for label in ("Live", "Test", "Total", "Total cost")] == [None] * 4
