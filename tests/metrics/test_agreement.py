"""Every screen gives the same value for a metric, however much of the data has arrived."""

import statistics
from datetime import UTC, date, datetime

import pytest

from stdm.alerts.detection.queries import Queries, Scope
from stdm.alerts.detection.rules import DAY_BARS, watched_metric
from stdm.common import duck
from stdm.dashboards import report
from stdm.dashboards.boards import CHARTS, Kind, Unit
from stdm.dashboards.boards.parts import ABOUT
from stdm.dashboards.report.draw import written
from stdm.metrics import METRICS, Filter, headline, measure, select
from stdm.warehouse import reader
from tests.dashboards.report_support import first_view, tiles
from tests.support import stdm

pytestmark = pytest.mark.slow

FIRST, LAST = date(2026, 10, 5), date(2026, 10, 7)
GRAINS = {
    "agg_agent_daily": {},
    "agg_agent_hourly": {"metric_hour": "date_trunc('hour', started_at)"},
    "agg_intent_daily": {"intent": "intent"},
    "agg_topic_daily": {"topic": "topic"},
    "agg_error_daily": {"error_pattern": "error_pattern"},
    "agg_model_daily": {
        "has_session": "session_id is not null",
        "model": "model",
        "prompt_template": "prompt_template",
    },
    "agg_action_daily": {"action_name": "action_name"},
}
UNKNOWN = {
    "without steps": {"error_rate", "success_rate", "credits", "cost_usd", "wait_other_mean_ms"},
    "without messages": {"engagement_rate", "escalation_rate", "ttfr_p95_ms", "response_rate"},
    "unscored": {"deflection_rate", "salesforce_deflection_rate", "quality_score"},
}
REASONS = {
    "without steps": "No steps have arrived",
    "without messages": "No messages have arrived",
    "unscored": "No sessions are scored",
}


@pytest.fixture
def con(delivered):
    with reader.marts(delivered.home) as con:
        yield con


def close_to(value, metric):
    """The aggregates store whole milliseconds, and six places of anything else."""
    return (
        value if value is None else pytest.approx(value, abs=0.51 if metric.unit == "ms" else 1e-6)
    )


def truth(delivered):
    """Metrics of live traffic, worked out from what the generator meant."""

    def sessions(*needed):
        found = delivered.conversations
        return [each.truth for each, missing in found if not missing.intersection(needed)]

    waits = [turn.ttfr_ms for each in sessions("messages") for turn in each.turns]
    waits = [wait for wait in waits if wait is not None]
    engaged = [each.session for each in sessions("messages") if each.session.is_engaged]
    stepped = [turn for each in sessions("steps") for turn in each.turns]
    expected = {
        "session_count": len(delivered.conversations),
        "engaged_session_count": len(engaged) or None,
        "ttfr_p95_ms": statistics.quantiles(waits, n=20, method="inclusive")[-1] if waits else None,
        "error_turn_count": sum(turn.error_count > 0 for turn in stepped) if stepped else None,
    }
    if delivered.state in ("complete", "unscored"):
        expected["error_rate"] = statistics.mean(turn.error_count > 0 for turn in stepped)
        expected["escalation_rate"] = statistics.mean(each.is_escalated for each in engaged)
        expected["engagement_rate"] = statistics.mean(
            each.session.is_engaged for each in sessions()
        )
    return expected


def test_the_declared_formulas_give_the_generators_truth(delivered, con):
    expected = truth(delivered)

    found = measure(con, [METRICS[name] for name in expected], Filter())

    assert found == {name: close_to(v, METRICS[name]) for name, v in expected.items()}


def test_what_the_data_cannot_give_is_unknown_and_all_else_is_known(delivered, con):
    watched = [METRICS[name] for names in UNKNOWN.values() for name in names]
    unknown = {name for name, value in measure(con, watched, Filter()).items() if value is None}

    assert unknown >= UNKNOWN.get(delivered.state, set())
    assert bool(unknown) == (delivered.state in UNKNOWN)


def test_the_run_and_status_name_a_missing_table(delivered):
    said = (delivered.home.root.parent / "said.txt").read_text()
    items = stdm(delivered.home, "status", "--format", "json").json()
    missing = [table for table in ("messages", "steps") if delivered.state == f"without {table}"]

    assert [item["name"] for item in items if item["state"] == "missing"] == missing
    assert [table for table in ("messages", "steps") if f"no {table} (" in said] == missing


@pytest.mark.parametrize("aggregate", GRAINS)
def test_the_aggregates_store_every_metric_and_its_denominator(con, aggregate):
    stored = [each for each in METRICS.values() if aggregate.split("_")[1] in each.aggregates]
    rows = duck.records(con, f"from {aggregate} where not is_test")
    for fact in {metric.fact for metric in stored}:
        own = [metric for metric in stored if metric.fact == fact]
        key = {"metric_date": fact.date, "agent_name": "agent_name", **GRAINS[aggregate]}
        if fact.name == "actions":
            key["action_name"] = "step_name"
        by_key = {tuple(row[name] for name in key): row for row in rows}
        for expected in duck.records(con, select(own, Filter(period=(date.min, LAST)), key)):
            row = by_key[tuple(expected[name] for name in key)]
            for metric in own:
                assert row[metric.column] == close_to(expected[metric.name], metric), metric.name
                assert not metric.denominator or metric.denominator.column in row


def test_the_headline_is_of_live_traffic(con):
    shown = headline.read(con)
    for name in ("session_count", "turn_count", "error_rate", "escalation_rate", "ttfr_p95_ms"):
        metric = METRICS[name]
        assert shown[metric.label] == metric.written(measure(con, [metric], Filter())[name])


def test_compare_agrees_on_each_side(delivered, con):
    sides = {"before": (FIRST, FIRST), "after": (date(2026, 10, 6), LAST)}
    periods = (f"{first}..{last}" for first, last in sides.values())
    rows = stdm(delivered.home, "compare", *periods, "--format", "json").json()
    shown = {row["name"]: row for row in rows if row["kind"] == "metric"}
    compared = [metric for metric in METRICS.values() if metric.compare]

    assert len(shown) == len(compared)
    for side, period in sides.items():
        expected = measure(con, compared, Filter(period=period))
        for metric in compared:
            assert shown[metric.compare_label][side] == close_to(expected[metric.name], metric)


@pytest.mark.parametrize("rule", DAY_BARS)
def test_the_alerts_watch_the_declared_metric(con, rule):
    metric = watched_metric(rule)
    series = con.execute(Queries(FIRST, LAST, 0).series(metric, Scope(), hourly=False)).fetchall()
    watched = {(agent, day): value for agent, day, value, *_ in series}
    key = {"agent": "agent_name", "day": metric.fact.date}
    query = select([metric], Filter(period=(FIRST, LAST)), key, "agent_name is not null")

    expected = {(agent, day): value for agent, day, value in con.execute(query).fetchall()}

    assert expected
    assert {k: watched[k] for k in expected} == {
        k: close_to(v, metric) for k, v in expected.items()
    }


def in_unit(value, field):
    return value if value is None else value / (1000 if field.unit is Unit.SECONDS else 1)


@pytest.mark.parametrize("agent", [None, "Service_Agent"])
def test_each_chart_has_the_declared_values_in_its_sql_and_in_the_report(delivered, con, agent):
    where = Filter(agent, period=(FIRST, LAST))
    [view] = [each for each in report.recent(delivered.home).views if each.where == where]
    for chart in CHARTS:
        if not (chart.dataset.fact and chart.dataset.fact.has_traffic and chart.measures):
            continue
        rows = duck.records(con, chart.select(where.sql(chart.dataset.fact)))
        assert len(view.rows[chart.title]) == min(len(rows), 8 if chart.limit else len(rows))
        for shown, row in zip(view.rows[chart.title], rows, strict=False):
            for label, cell in row.items():
                cell = cell.replace(tzinfo=UTC) if isinstance(cell, datetime) else cell
                assert shown[label] == (pytest.approx(cell) if isinstance(cell, float) else cell)
        for field in (each for each in chart.measures if each.metric):
            metric = METRICS[field.metric.name]
            by = {each.label: each.sql for each in chart.dimensions}
            query = select([metric], where, by, chart.where or "true")
            query = query.replace(f"from {metric.fact.table}", f"from ({chart.dataset.sql()})")
            expected = {row[:-1]: in_unit(row[-1], field) for row in con.execute(query).fetchall()}
            for row in rows:
                value = expected.get(tuple(row[label] for label in by))
                assert row[field.label] == pytest.approx(value), (chart.title, field.label)


def test_tiles_and_weeks_show_the_generators_truth_or_say_why_not(delivered, con):
    expected = truth(delivered) | dict.fromkeys(UNKNOWN.get(delivered.state, ()))
    on_page = tiles(first_view(delivered.home.report))
    weeks = {
        row["Measure"].split(",")[0]: row["Latest"]
        for chart in CHARTS
        if chart.is_bi_only and chart.measures
        for row in duck.records(con, chart.select("traffic = 'Live'"))
    }
    for chart in (each for each in CHARTS if each.kind is Kind.NUMBER):
        [field] = chart.measures
        if (name := field.metric.name) in expected:
            value = in_unit(expected[name], field)
            assert duck.scalar(con, chart.select("traffic = 'Live'")) == pytest.approx(value)
            scale = 100 if field.unit is Unit.RATE else 1
            assert weeks[chart.title] == pytest.approx(value and scale * value)
            assert on_page[name][0] == written(value, field.unit)
            assert value is not None or REASONS[delivered.state] in on_page[name][1]


def test_the_boards_name_what_is_lacking_and_never_say_that_nothing_failed(delivered, con):
    about, page = duck.scalar(con, ABOUT.select()), first_view(delivered.home.report)
    core = ["without steps", "without messages"]
    lacking = {state for state in core if delivered.state in (state, "partly arrived")}

    for text in (about, page):
        named = {state for state in core if REASONS[state] in text}
        assert named >= lacking
        assert bool(named) == bool(lacking)
    assert "No step has failed" not in about
    assert "No step failed" not in page
