from datetime import timedelta

import pytest

from stdm.common import duck
from stdm.home import Home
from stdm.metrics import METRICS
from stdm.sample import Incident, Recipe, Release, generate, write
from stdm.troubleshoot.compare import compare, traffic
from stdm.troubleshoot.compare.metrics import changes
from stdm.troubleshoot.compare.sides import Sides
from tests.dashboards.pages_support import links, total, visitor, words
from tests.dealing import END
from tests.metrics.made_marts import marts
from tests.support import query, run, stdm

RELEASED = END - timedelta(days=4)
FACTS = ("fct_sessions", "fct_turns", "fct_steps", "fct_errors", "fct_llm_calls")
RECIPE = Recipe(
    300,
    8,
    END,
    seed=3,
    prompt_bytes=100,
    with_audit=True,
    releases=(Release("Service_Agent", RELEASED),),
    incidents=(Incident("Service_Agent", "Look_Up_Order", RELEASED, END, failure_rate=0.4),),
)


@pytest.fixture(scope="module")
def regressed(once):
    def fill(folder):
        write(generate(RECIPE), folder / "export")
        run(Home(folder / "home"), folder / "export", as_of=END)

    return Home(once("regressed", fill) / "home")


@pytest.mark.parametrize("sides", [[], ["2026-09-30..2026-10-03", "2026-10-04..2026-10-07"]])
def test_a_planted_regression_is_found_and_its_action_named(regressed, sides):
    rows = stdm(regressed, "compare", *sides, "--agent", "Service_Agent", "--format", "json").json()
    assert (rows[0]["kind"], rows[0]["verdict"]) == ("overall", "worse")
    first = next(row for row in rows if row["kind"] == "action")
    assert (first["name"], first["metric"]) == ("Look_Up_Order", "error rate")
    assert first["after"] == pytest.approx(0.4, abs=0.1)


def test_the_heading_gives_each_side_its_own_count(regressed):
    live = "not is_test and agent_name = 'Service_Agent'"
    rows = query(
        regressed, f"select agent_version, count(*) n from fct_sessions where {live} group by 1"
    )
    n = {row["agent_version"]: row["n"] for row in rows}
    heading = stdm(regressed, "compare").out.splitlines()[0]
    assert heading == f"Service_Agent, v4 ({n['v4']:,} sessions) against v3 ({n['v3']:,}): worse"


def test_a_breakdown_has_every_value_and_adds_up(regressed):
    options = "--by", "topic", "--metric", "error_rate"
    rows = stdm(regressed, "compare", *options, "--format", "json").json()
    topics = [row for row in rows if row["kind"] == "topic"]
    assert topics[0]["name"] == "Order_Status"
    assert {row["name"] for row in topics[1:]} == {"Returns", "Billing", "Product_Advice", None}
    assert sum(row["rate_share"] + row["mix_share"] for row in topics) == pytest.approx(1)
    assert "error rate by topic" in stdm(regressed, "compare", *options).out


def test_an_incident_is_listed_on_the_side_that_it_fell_on():
    con = marts(version="if(is_bad_day, 'v2', 'v1')")
    con.execute("""
        create table fct_incidents as
        select *, first_at as last_at, first_at + interval 1 hour as resolved_at, null as cause
        from (values
            ('own', 'Service_Agent', timestamp '2026-10-07', 'slow'),
            ('other agent', 'Sales_Agent', timestamp '2026-10-07', 'slow'),
            ('earlier', 'Service_Agent', timestamp '2026-10-05 23:00', 'slow')
        ) t(incident_id, agent_name, first_at, summary)""")
    found = traffic.incidents(con, Sides("v1", "v2", "Service_Agent").split)
    assert [(each.id, each.is_after) for each in found] == [("own", True)]


def test_as_many_more_sessions_as_it_asks_for_do_decide():
    def change(size):
        con = marts(size, version="if(is_bad_day, 'b', 'a')", failed="n % 20 < 2 + is_bad_day::int")
        return changes(con, Sides("a", "b", None).split, [METRICS["error_rate"]], (size, size))[0]

    enough = 200 + change(200).more_sessions
    assert [change(size).verdict for size in (enough * 3 // 4, enough)] == [
        "no clear change",
        "worse",
    ]


def test_identical_versions_rarely_get_a_verdict(regressed):
    """One version's sessions are split at random, so that the halves differ by chance alone."""
    with duck.connect() as con:
        con.execute(f"attach {duck.literal(regressed.warehouse)} as built (read_only)")
        con.execute("create view fct_incidents as from built.fct_incidents")
        verdicts = []
        for seed in range(40):
            for fact in FACTS:
                half = f"if(hash(session_id || '{seed}') % 2 = 0, 'a', 'b') as agent_version"
                con.execute(
                    f"create or replace view {fact} as select * replace ({half}) from built.{fact}"
                )
            verdicts.append(compare(con, Sides("a", "b", "Service_Agent")).verdict)
    assert verdicts.count("no clear change") >= 38


def test_a_shift_in_the_traffic_is_pointed_out(regressed):
    with duck.connect() as con:
        con.execute(f"attach {duck.literal(regressed.warehouse)} as built (read_only)")
        con.execute("create view fct_incidents as from built.fct_incidents")
        for fact in FACTS:
            by_channel = "if(channel = 'Voice', 'b', 'a') as agent_version"
            con.execute(f"create view {fact} as select * replace ({by_channel}) from built.{fact}")
        shifts = compare(con, Sides("a", "b", None)).mix_shifts
    assert ("channel", "Voice", 0, 1) in shifts


def test_the_page_leads_from_a_tile_to_its_driver_and_on_to_the_sessions(regressed):
    client = visitor(regressed)
    board = client.get("/", params={"period": "2026-10-04..2026-10-07", "agent": "Service_Agent"})
    [(why, _)] = [each for each in links(board, "/compare?") if "metric=error_rate" in each[0]]
    page = client.get(why)
    behind = {text: address for address, text in links(page, "dimension=action")}

    [expected] = query(
        regressed,
        """select count(distinct session_id) as n from fct_turns
        where not is_test and agent_name = 'Service_Agent' and turn_date >= '2026-10-04'
        and error_count > 0
        and turn_id in (select turn_id from fct_steps where step_name = 'Look_Up_Order')""",
    )
    assert total(client.get(behind["Look_Up_Order"])) == expected["n"]
    [(by_topic, _)] = links(page, "by=topic")
    assert "Error rate by topic" in words(client.get(by_topic))


def test_a_handful_of_sessions_is_too_few_to_tell(sample_home):
    assert "too few sessions to tell" in stdm(sample_home, "compare").out.splitlines()[0]


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (["v1"], "both sides"),
        (["v98", "v99"], "Service_Agent has v"),
        (["2026-10", "2026-10-05"], "overlap"),
        (["2026-13", "2026-14"], "Write 2026-13 as"),
        (["2026-09", "2026-10", "--agent", "Nobody"], "There is no agent Nobody"),
        (["2026-10", "v2"], "two periods"),
        (["--by", "colour"], "There is no dimension colour. There are: action, "),
        (["--metric", "session_count"], "no rate, mean or percentile"),
    ],
)
def test_wrong_sides_are_explained(sample_home, sides, message):
    result = stdm(sample_home, "compare", *sides)
    assert result.status == 2
    assert message in result.err
