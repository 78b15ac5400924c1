"""The SQL that `stdm metabase` sends, run on a real PostgreSQL: `make test-postgres`."""

import re
import shutil

import psycopg
import pytest

from stdm.common import duck
from stdm.dashboards.boards import CHARTS
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.publishing import postgres
from tests.dashboards import metabase_mock
from tests.servers import postgres_cluster
from tests.support import query, stdm

ODD_NAME = "<img src=x onerror=alert(1)>'); drop table stdm.fct_turns; --"


@pytest.fixture(scope="module")
def odd_home(sample_home, tmp_path_factory):
    """The sample, with its busiest agent renamed."""
    home = Home(shutil.copytree(sample_home.root, tmp_path_factory.mktemp("odd") / "home"))
    with duck.connect(home.warehouse) as con:
        agent = duck.scalar(con, "select mode(agent_name) from fct_sessions where not is_test")
        having = "select table_name from duckdb_columns() where column_name = 'agent_name'"
        for table in duck.values(con, having):
            con.execute(
                f"update {table} set agent_name = ? where agent_name = ?", [ODD_NAME, agent]
            )
    return home


@pytest.fixture(scope="module")
def ask(odd_home):
    """Runs a question as the mock received it, with filters filled in as Metabase documents."""
    with (
        pytest.MonkeyPatch.context() as patch,
        postgres_cluster.running() as cluster,
        metabase_mock.serving(patch) as metabase,
    ):
        patch.setenv("STDM_POSTGRES_URL", cluster.new_database())
        with odd_home.lock():
            postgres.publish(Lake.open(odd_home))
        assert stdm(odd_home, "metabase").status == 0
        with psycopg.connect(postgres.url(), autocommit=True) as pg:
            yield lambda title, **values: pg.execute(
                *filled(metabase.named("card", title)["dataset_query"]["native"], values)
            )


def filled(native, values):
    bound = []

    def clause(match):
        before, name = match.groups()
        if name not in values:
            return ""
        tag = native["template-tags"][name]
        bound.extend(values[name])
        if tag["type"] == "text":
            return f"{before}%s"
        if tag["widget-type"] == "date/all-options":
            return f"{before}{tag['alias']} between %s and %s"
        return f"{before}{tag['alias']} in ({', '.join(['%s'] * len(values[name]))})"

    return re.sub(r"\[\[(.*?){{(\w+)}}]]", clause, native["query"].replace("%", "%%")), bound


@pytest.fixture(scope="module")
def choice(odd_home):
    """A value for each filter, and the same choice as a condition on the marts."""
    (most,) = query(
        odd_home,
        "select session_date, agent_version, channel from fct_sessions "
        f"where agent_name = {duck.literal(ODD_NAME)} and not is_test "
        "group by all order by count(*) desc, 1, 2, 3 limit 1",
    )
    day, version, channel = most.values()
    values = {"dates": [day, day], "agent": [ODD_NAME, "Other"], "version": [version]}
    condition = (
        f"{{date}} = '{day}' and agent_name = $${ODD_NAME}$$ and agent_version = '{version}' "
        f"and channel = '{channel}' and not is_test"
    )
    return values | {"channel": [channel], "traffic": ["Live"]}, condition


@pytest.mark.parametrize("chart", CHARTS, ids=lambda chart: chart.title)
def test_each_question_runs_with_and_without_filters(ask, choice, chart):
    whole = ask(chart.title)
    assert [column.name for column in whole.description] == [f.label for f in chart.fields]
    assert ask(chart.title, **choice[0]).rowcount <= whole.rowcount


@pytest.mark.parametrize(
    ("title", "grain", "formula"),
    [
        ("Sessions", "session", "count(*)"),
        ("Engagement rate", "session", "avg(is_engaged::int)"),
        ("Escalation rate", "session", "sum(is_escalated::int) / sum(is_engaged::int)"),
        ("Deflection rate", "session", "avg(is_deflected::int) filter (is_engaged)"),
        ("Tokens", "session", "sum(total_tokens)"),
        ("Error rate", "turn", "avg((error_count > 0)::int)"),
        ("p95 TTFR", "turn", "quantile_cont(ttfr_ms, 0.95) / 1000"),
    ],
)
def test_headline_numbers_equal_those_of_stdm_sql(odd_home, ask, choice, title, grain, formula):
    for values, condition in (({}, "true"), choice):
        where = condition.format(date=f"{grain}_date")
        select = f"select {formula} as number from fct_{grain}s where {where}"
        (expected,) = stdm(odd_home, "sql", select, "--format", "json").json()
        assert float(ask(title, **values).fetchone()[0]) == pytest.approx(expected["number"])


def test_a_name_with_html_and_sql_comes_back_as_it_is(ask):
    assert {agent for _, agent, _ in ask("Flex Credits by agent", agent=[ODD_NAME])} == {ODD_NAME}
