from datetime import timedelta

import pytest

from stdm.common import duck
from stdm.home import Home
from stdm.sample import Incident, Recipe, Release, generate, write
from stdm.troubleshoot.compare import compare
from stdm.troubleshoot.compare.sides import Sides
from tests.dealing import END
from tests.support import run, stdm

RELEASED = END - timedelta(days=4)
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


def test_identical_versions_rarely_get_a_verdict(regressed):
    """One version's sessions are split at random, so that the halves differ by chance alone."""
    with duck.connect() as con:
        con.execute(f"attach {duck.literal(regressed.warehouse)} as built (read_only)")
        verdicts = []
        for seed in range(200):
            for fact in ("fct_sessions", "fct_turns", "fct_steps"):
                half = f"if(hash(session_id || '{seed}') % 2 = 0, 'a', 'b') as agent_version"
                con.execute(
                    f"create or replace view {fact} as select * replace ({half}) from built.{fact}"
                )
            verdicts.append(compare(con, Sides("a", "b", "Service_Agent")).verdict)
    assert verdicts.count("no clear change") >= 190


def test_a_shift_in_the_traffic_is_pointed_out(regressed):
    with duck.connect() as con:
        con.execute(f"attach {duck.literal(regressed.warehouse)} as built (read_only)")
        for fact in ("fct_sessions", "fct_turns", "fct_steps"):
            by_channel = "if(channel = 'Voice', 'b', 'a') as agent_version"
            con.execute(f"create view {fact} as select * replace ({by_channel}) from built.{fact}")
        shifts = compare(con, Sides("a", "b", None)).mix_shifts
    assert ("channel", "Voice", 0, 1) in shifts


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
    ],
)
def test_wrong_sides_are_explained(sample_home, sides, message):
    result = stdm(sample_home, "compare", *sides)
    assert result.status == 2
    assert message in result.err
