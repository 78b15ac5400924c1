import re
from datetime import date
from pathlib import Path

import pytest

from stdm.dashboards import report
from stdm.dashboards.report.query import Period
from tests.dashboards.report_support import MARKUP, changed, first_view, marked_up, tiles
from tests.support import query, stdm

TWO_MONTHS = """
    create temp table days as from (values
        (date '2026-08-31', 'A', false, 999, 999, 999),
        ('2026-09-01', 'A', false, 100, 100, 1),
        ('2026-09-30', 'A', false, 200, 300, 7),
        ('2026-10-01', 'A', false, 20, 10, 5),
        ('2026-10-05', 'A', false, 40, 90, 0),
        ('2026-10-05', 'A', true, 999, 999, 999),
        ('2026-10-05', 'B', false, 999, 999, 999)
    ) as days (day, agent, is_test, sessions, turns, failed);
    delete from agg_agent_daily;
    insert into agg_agent_daily (metric_date, agent_name, is_test)
    select day, agent, is_test from days;
    insert into fct_sessions (session_date, agent_name, is_test)
    select day, agent, is_test from days, range(sessions);
    insert into fct_turns (turn_date, agent_name, is_test, error_count)
    select day, agent, is_test, (n < failed)::int from days, range(turns) as numbers (n)
"""


def written(home, *options):
    result = stdm(home, "report", *options)
    assert result.status == 0, result.err
    return Path(result.out.strip())


def test_month_is_set_against_the_month_before_by_summed_counts(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, TWO_MONTHS)

    path = written(home, "--month", "2026-10", "--agent", "A")

    assert path == home.root / "reports" / "2026-10-A.html"
    assert not home.report.exists()
    shown = tiles(first_view(path))
    assert shown["error_rate"] == ("5.0%", "▲ 3.0 pts from 2.0%")
    # 60 in 5 days, against 300 in 30.
    assert shown["session_count"] == ("60", "▲ 20.0% from 10.0 to 12.0 a day")


def test_whole_months_compare_their_totals_also_for_an_agent_that_stopped(sample_home, tmp_path):
    more = """
        insert into agg_agent_daily (metric_date, agent_name, is_test)
        values ('2026-10-31', 'B', false);
        insert into fct_sessions (session_date, agent_name, is_test)
        select '2026-10-05', 'A', false from range(243);
        update _stdm.build set record = replace(record, '2026-10-08', '2026-11-02')
    """
    home = changed(sample_home, tmp_path, TWO_MONTHS, more)

    view = first_view(written(home, "--month", "2026-10", "--agent", "A"))

    assert "<b>1 Oct to 31 Oct 2026</b>" in view
    assert tiles(view)["session_count"] == ("303", "▲ 1.0% from 300 in 30 days")


def test_month_lists_only_its_own_incidents_of_agents(sample_home, tmp_path):
    incidents = """
        insert into fct_incidents (agent_name, summary, status, first_at, last_at) values
            ('A', 'of September', 'resolved', '2026-09-29', '2026-09-30'),
            ('A', 'of both', 'resolved', '2026-09-30', '2026-10-01'),
            (null, 'of the pipeline', 'resolved', '2026-10-02', '2026-10-02')
    """
    home = changed(sample_home, tmp_path, TWO_MONTHS, incidents)

    view = first_view(written(home, "--month", "2026-10"))

    assert re.findall("</b>: (of .*?)</p>", view) == ["of both"]


def test_period_of_test_traffic_has_its_own_page_that_forget_can_redraw(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, TWO_MONTHS)

    path = written(home, "--period", "2026-10-04..2026-10-05", "--test", "--agent", "A")

    assert path.name == "2026-10-04_2026-10-05-A.test.html"
    assert tiles(first_view(path))["session_count"][0] == "999"
    page = path.read_bytes()
    path.write_text("erased")
    assert report.write_again(home, path)
    assert path.read_bytes() == page


def test_period_is_set_against_as_many_days_before_it(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, TWO_MONTHS)

    view = first_view(written(home, "--period", "2026-10-01", "--agent", "A"))

    assert tiles(view)["session_count"] == ("20", "▼ 90.0% from 200")


def test_dated_page_has_no_session_id_for_forget_to_miss(sample_home, tmp_path):
    page = written(changed(sample_home, tmp_path), "--month", "2026-10").read_text(encoding="utf-8")

    ids = [row["session_id"] for row in query(sample_home, "from fct_sessions")]
    assert not [each for each in ids if each in page]


def test_agent_named_with_markup_gets_a_plain_file_name(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, *marked_up(sample_home))

    path = written(home, "--agent", MARKUP)

    assert path.parent == home.monthly_reports
    assert path.stem.replace("-", "").isalnum()
    assert "<b>x</b>" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--month", "2026-13"], "such as 2026-11"),
        (["--month", "2025-01"], "The data runs from 2026-10-05 to 2026-10-07"),
        (["--period", "2026-10-07..2026-10-05"], "ends before it starts"),
        (["--period", "2026-10", "--month", "2026-10"], "not both"),
        (["--agent", "Nobody"], "no dated sessions of the agent 'Nobody'"),
    ],
)
def test_page_that_would_be_empty_is_refused_with_the_reason(sample_home, options, message):
    result = stdm(sample_home, "report", *options)

    assert result.status == 2
    assert message in result.err


def test_december_ends_with_its_year():
    assert str(Period.month_of(date(2026, 12, 9))) == "1 Dec to 31 Dec 2026"
