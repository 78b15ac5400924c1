"""Whether all is well, as the warehouse and the report say it."""

import re
from datetime import UTC, datetime
from unittest import mock

import pytest

from stdm.common.errors import DataRefusedError
from stdm.dashboards import report
from stdm.dashboards.boards import BOARDS, CHARTS
from stdm.home import last_run
from stdm.pipeline.state import Request, begin
from stdm.warehouse.project import Project
from tests.dashboards.report_support import INCIDENT, changed, tiles
from tests.support import deliver, marts, query, stdm

FRESH = "update log_status set stale_at = '2999-01-01'"
NONE_OPEN = "No incident is open."
OF_THE_ORG = """insert into fct_incidents (incident_id, rules, status, summary, first_at, last_at)
    values ('org', '{}', 'open', 'Trouble', '2026-10-07', '2026-10-07')"""
MORNING = datetime(2026, 10, 9, 5, tzinfo=UTC)


def cells(home, title):
    [chart] = [each for each in CHARTS if each.title == title]
    return [cell for row in query(home, chart.select()) for cell in row.values()]


def line(home):
    return cells(home, "Is all well now?")[0]


def in_report(home):
    """The line's class and its text."""
    page = home.report.read_text(encoding="utf-8")
    return re.search(r'<p class="state (\w+)".*?>(.*?)</p>', page).groups()


def refuse(home):
    (empty := home.root.parent / "empty.csv").touch()
    with pytest.raises(DataRefusedError, match="it is empty"):
        deliver(home, empty)


def test_every_board_starts_with_the_line():
    assert {board.charts[0].title for board in BOARDS} == {"Is all well now?"}


@pytest.mark.parametrize(
    ("change", "words", "is_none_open"),
    [
        ("select 1", "All is well. The data ends at 2026-10-07", True),
        ("update log_status set stale_at = '2026-10-09'", "The data is stale", False),
        ("update log_status set run_outcome = 'failed'", "UTC failed.", False),
        ("update log_deliveries set status = 'held'", "1 delivery is held.", False),
        (OF_THE_ORG.format("credit_budget"), "The credit budget is at risk", False),
        (OF_THE_ORG.format("missing_data"), "Some days are missing.", False),
        (INCIDENT, "1 incident of an agent is open.", False),
    ],
)
def test_line_is_green_only_when_nothing_is_wrong(
    sample_home, tmp_path, change, words, is_none_open
):
    home = changed(sample_home, tmp_path, FRESH, change)
    report.refresh(home)

    assert words in line(home)
    assert in_report(home) == ("well" if is_none_open else "unwell", line(home))
    assert (NONE_OPEN in cells(home, "Open incidents")) == is_none_open


def test_held_delivery_reaches_readers_until_it_is_discarded_and_changes_no_mart(built_home):
    before = marts(built_home)

    refuse(built_home)

    assert marts(built_home) == before
    assert "1 delivery is held." in line(built_home)
    assert in_report(built_home) == ("unwell", line(built_home))
    assert tiles(built_home.report.read_text(encoding="utf-8"))["held_delivery_count"][0] == "1"
    assert any("A delivery is held" in str(each) for each in cells(built_home, "Open incidents"))
    assert "blocked" in cells(built_home, "Checks, the worst first")

    assert stdm(built_home, "deliveries", "discard", 2).status == 0
    assert cells(built_home, "Held deliveries") == [0]


def test_killed_run_is_told_by_the_report_and_by_the_start_of_the_next(built_home):
    last_run.save(built_home, last_run.LastRun(started_at=MORNING))

    report.refresh(built_home)
    assert "2026-10-09 05:00 UTC is under way, or was killed." in in_report(built_home)[1]

    with begin(Project(built_home), Request()):
        assert "The run of 2026-10-09 05:00 UTC was killed." in line(built_home)


def test_rows_that_reach_only_the_lake_do_not_freshen_the_marts(built_home):
    before = query(built_home, "select newest_row_at, stale_at from log_status")

    with mock.patch("stdm.warehouse.logs._freshness", return_value={"stale_at": MORNING}):
        refuse(built_home)

    assert query(built_home, "select newest_row_at, stale_at from log_status") == before


def test_failure_to_publish_the_state_does_not_hide_the_runs_own_error(built_home, caplog):
    with mock.patch("stdm.warehouse.build.amending", side_effect=OSError("disk full")):
        refuse(built_home)

    assert "did not reach warehouse.duckdb: disk full" in caplog.text
    report.refresh(built_home)
    assert "was refused." in in_report(built_home)[1]


def test_warehouse_of_an_earlier_release_is_not_green(sample_home, tmp_path):
    home = changed(sample_home, tmp_path, "drop table log_status")

    report.refresh(home)

    assert in_report(home)[0] == "unwell"
