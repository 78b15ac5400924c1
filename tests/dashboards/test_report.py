import html
import statistics
import subprocess
import sys

import pytest

from stdm.dashboards import report
from stdm.dashboards.report.reading import MOST_AGENTS, MOST_ROWS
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


def test_run_leaves_a_report_whose_headlines_are_those_of_the_facts(sample_home):
    sessions = query(sample_home, "from fct_sessions where not is_test")
    turns = query(sample_home, "from fct_turns where not is_test")
    engaged = sum(session["is_engaged"] for session in sessions)
    escalated = sum(session["is_escalated"] for session in sessions)
    waits = [turn["ttfr_ms"] for turn in turns if turn["ttfr_ms"] is not None]
    p95 = round(statistics.quantiles(waits, n=20, method="inclusive")[-1])

    shown = {name: value for name, (value, _) in tiles(first_view(sample_home.report)).items()}

    assert shown["sessions"] == str(len(sessions))
    assert shown["engagement_rate"] == f"{engaged / len(sessions):.1%}"
    assert shown["escalation_rate"] == f"{escalated / engaged:.1%}"
    assert shown["error_rate"] == f"{sum(t['error_count'] > 0 for t in turns) / len(turns):.1%}"
    assert shown["ttfr_p95_ms"] == f"{p95 / 1000:.2f} s"


def test_bands_hold_their_upper_edge_and_the_last_is_open(sample_home, tmp_path):
    waits = "update fct_turns set ttfr_ms = if(turn_date = '2026-10-05', 2000, 20001)"
    view = first_view(report.refresh(changed(sample_home, tmp_path, waits)))

    figure = figures(view)["How long users wait"]

    shares = zip(figure["x"], figure["series"][0]["y"], strict=True)
    assert [band for band, share in shares if share] == ["1-2", "> 20"]


def test_incident_is_marked_on_its_local_day_for_its_own_agent(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, INCIDENT)
    home.settings_file.write_text('time_zone = "Asia/Tokyo"')

    marked = [(v.is_test, v.agent) for v in report.recent(home).views if v.rows["incidents"]]
    view = first_view(report.refresh(home))

    assert marked == [(False, None), (False, "Service_Agent")]
    assert "1 open incident" in view
    assert figures(view)["Error rate"]["incidents"] == [
        {"number": 1, "first": "2026-10-07", "last": "2026-10-07"}
    ]


def test_page_is_bounded_however_many_days_agents_and_topics(sample_home, tmp_path):
    grow = """
        insert into TABLE select * exclude (n) replace (
            metric_date - (n % 90)::int as metric_date, agent_name || n % 40 as agent_name {}
        ) from TABLE, range(360) as copies (n)
    """
    home = changed(
        sample_home,
        tmp_path,
        grow.format("").replace("TABLE", "agg_agent_daily"),
        grow.format(", topic || n as topic").replace("TABLE", "agg_topic_daily"),
    )

    live = [view for view in report.recent(home).views if not view.is_test]

    assert len(live) == 1 + MOST_AGENTS
    assert str(live[0].window.both) == "10 Sep to 7 Oct 2026"
    assert len(live[0].rows["topics"]) == MOST_ROWS
    assert len({row["name"] for row in live[0].rows["topic_days"]}) == 6


def test_row_dated_in_the_future_does_not_move_the_window(sample_home, tmp_path):
    stray = "update agg_agent_daily set metric_date = '2062-10-06' where agent_name = 'SearchAgent'"

    view = report.recent(changed(sample_home, tmp_path, stray)).views[0]

    assert str(view.window.current) == "5 Oct to 7 Oct 2026"


def test_names_with_markup_are_text(sample_home, tmp_path):
    path = report.refresh(changed(sample_home, tmp_path, *marked_up(sample_home)))

    assert "<b>x</b>" not in path.read_text(encoding="utf-8")
    assert MARKUP in html.unescape(first_view(path))
    assert figures(first_view(path))["Topics over time"]["series"][0]["name"] == MARKUP


def test_org_with_only_test_traffic_and_no_audit_data_is_shown_and_told(sample_home, tmp_path):
    home = changed(
        sample_home,
        tmp_path,
        *everywhere(sample_home, "is_test", "update TABLE set is_test = true"),
        "update agg_agent_daily set prompt_tokens = null, completion_tokens = null",
    )

    view = first_view(report.refresh(home))

    assert "There is no live traffic" in view
    assert tiles(view)["sessions"][0] == str(len(query(home, "from fct_sessions")))
    assert "Tokens" not in figures(view)
    assert "No audit data for these sessions" in view


@pytest.mark.parametrize(
    ("statement", "explanation"),
    [
        ("update fct_sessions set session_date = null", "No session has a start time"),
        ("delete from fct_sessions", "There are no sessions yet"),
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
