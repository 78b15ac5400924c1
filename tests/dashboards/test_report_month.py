from datetime import date
from pathlib import Path

import pytest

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
    assert shown["session_count"] == ("60", "▲ 20.0% a day from 300 in 30 days")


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
        (["--agent", "Nobody"], "no dated sessions of the agent 'Nobody'"),
    ],
)
def test_page_that_would_be_empty_is_refused_with_the_reason(sample_home, options, message):
    result = stdm(sample_home, "report", *options)

    assert result.status == 2
    assert message in result.err


def test_december_ends_with_its_year():
    assert str(Period.month_of(date(2026, 12, 9))) == "1 Dec to 31 Dec 2026"
