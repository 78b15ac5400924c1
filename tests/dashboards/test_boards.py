import shutil
from collections import defaultdict

import duckdb
import pytest

from scripts import dbt_exposures
from stdm.dashboards.boards import BOARDS, CHARTS, DATASETS, GRID_WIDTH, Filter
from stdm.warehouse import reader

CHART = {chart.title: chart for chart in CHARTS}


@pytest.fixture(scope="module")
def marts(sample_home):
    with reader.marts(sample_home) as con:
        yield con


@pytest.fixture
def copy(sample_home, tmp_path):
    """The sample's marts, to change."""
    with duckdb.connect(shutil.copy(sample_home.warehouse, tmp_path / "copy.duckdb")) as con:
        yield con


def rows(con, title, condition="true"):
    return con.execute(CHART[title].select(condition)).fetchall()


def test_every_chart_has_rows_under_its_labels(marts):
    for chart in CHARTS:
        result = marts.sql(chart.select())
        assert result.columns == [field.label for field in chart.fields]
        assert result.fetchall(), chart.title


def test_rows_fill_the_grid_and_titles_tell_charts_apart():
    for board in BOARDS:
        assert {sum(chart.width for chart in row) for row in board.rows} == {GRID_WIDTH}
        assert all(CHART[chart.title] == chart for chart in board.charts)


def test_every_board_of_traffic_has_every_filter(marts):
    assert [board.slug for board in BOARDS if board.filters != list(Filter)] == ["pipeline"]
    for dataset in DATASETS:
        assert set(dataset.filters.values()) <= set(marts.sql(dataset.sql()).columns)


def test_percentile_is_of_the_filtered_turns(copy):
    copy.execute("""
        create or replace table fct_turns as
        select * replace (waited as ttfr_ms, named as channel)
        from (from fct_turns limit 1),
            (values (1000, 'a'), (2000, 'a'), (4000, 'a'), (90000, 'b')) as given (waited, named)
    """)

    assert rows(copy, "p95 TTFR", "channel = 'a'") == [(pytest.approx(3.8),)]


def test_weeks_end_at_the_newest_session_however_old(copy):
    copy.execute("""
        create or replace table fct_sessions as
        select * replace (date '2020-03-20' - to_days(age) as started_at, age > 0 as is_engaged)
        from (from fct_sessions limit 1), unnest([0, 1, 2, 6, 7, 13, 14]) as ages (age)
    """)

    sessions, engagement, *_ = rows(copy, "The latest 7 days against the 7 before")

    assert sessions == ("Sessions", 4, 2, 1, "")
    assert engagement == ("Engagement rate, percent", 75, 100, -0.25, "worse")


def test_agent_that_stopped_is_down_by_all_and_one_that_got_worse_is_named(copy):
    copy.execute("""
        delete from fct_sessions;
        delete from fct_turns;
        insert into fct_sessions
            (agent_name, started_at, is_test, is_engaged, error_count, is_escalated)
        select agent, timestamp '2020-03-20' - to_days(age), false, true, 0, n < escalated
        from (values ('A', 0, 25, 3), ('A', 8, 20, 1), ('B', 8, 10, 1))
            as given (agent, age, sessions, escalated), range(sessions) as numbers (n)
    """)

    worse, stopped = rows(copy, "Agents")

    assert (*worse[:6], worse[-1]) == ("A", 25, 20, 0.25, 0.12, 0.05, "Escalation rate")
    assert (*stopped[:6], stopped[-1]) == ("B", 0, 10, -1, None, 0.1, "")


def test_action_that_became_slow_for_a_day_ranks_above_one_that_always_was(copy):
    copy.execute("""
        create or replace table fct_steps as
        select * exclude (name, age, n) replace (
            'ACTION_STEP' as step_type, name as step_name,
            (select max(started_at) from fct_sessions where not is_test)
                - to_days(age::int) as started_at,
            case when name = 'Always' then 9000 when age = 2 then 31000 else 1000 end as duration_ms
        )
        from (from fct_steps limit 1), unnest(['Always', 'Became']) as names (name),
            range(30) as ages (age), range(10) as runs (n)
    """)

    assert [row[:2] for row in rows(copy, "Actions by added wait")] == [
        ("Became", pytest.approx(5)),
        ("Always", 0),
    ]
    assert rows(copy, "Slowest actions")[0][0] == "Became"


def test_escalations_count_a_session_once_for_each_topic(marts):
    raised = defaultdict(dict)
    for topic, session, is_escalated in marts.sql("""
        select coalesce(topic, '(no topic)'), session_id, is_escalated
        from fct_turns join fct_sessions using (session_id) where is_user_turn
    """).fetchall():
        raised[topic][session] = is_escalated

    found = {row[0]: row[1:3] for row in rows(marts, "Escalations by topic")}

    assert found == {topic: (sum(each.values()), len(each)) for topic, each in raised.items()}
    assert any(escalated for escalated, _ in found.values())


@pytest.mark.parametrize(
    ("split", "total"),
    [
        ("Flex Credits, metered and estimated", "Flex Credits"),
        ("Tokens, prompt and completion", "Tokens"),
    ],
)
def test_split_adds_up_to_its_tile(copy, split, total):
    copy.execute("update fct_sessions set is_credits_estimated = session_date = '2026-10-06'")

    _, first, second = zip(*rows(copy, split), strict=True)

    assert min(sum(first), sum(second)) > 0
    assert [(pytest.approx(sum(first) + sum(second)),)] == rows(copy, total)


def test_org_with_only_old_test_traffic_and_no_audit_data_is_told_so(copy):
    copy.execute("""
        delete from fct_llm_calls;
        update fct_sessions set
            is_test = true, session_date = '2020-03-20', llm_call_count = null, is_deflected = null
    """)

    [(note,)] = rows(copy, "About this data")

    for words in ("2020-03-20", "Nothing newer", "test traffic", "No audit data.", "scored."):
        assert words in note
    assert rows(copy, "Tokens by model") == []
    assert rows(copy, "Deflection rate") == [(None,)]


def test_days_without_audit_data_are_counted(copy):
    copy.execute("update fct_sessions set llm_call_count = null where session_date = '2026-10-06'")

    assert "No audit data on 1 of 3 days." in rows(copy, "About this data")[0][0]


def test_exposures_are_current():
    assert dbt_exposures.PATH.read_text(encoding="utf-8") == dbt_exposures.render()


def test_lag_counts_days_hours_minutes_and_seconds(copy):
    copy.execute("update log_deliveries set newest_row_at = landed_at - interval '26:30:36'")

    ((_, hours),) = rows(copy, "Lag from the newest row to its landing")

    assert hours == pytest.approx(26.51)
