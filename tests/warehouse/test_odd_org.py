"""One export with every oddity that must change no number, and a total outage on its last day."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from stdm.catalog import TABLES
from stdm.home import Home
from stdm.sample import Recipe, SessionTruth, TurnTruth, generate, oddities
from stdm.sample.files import write_report
from stdm.sample.org import AGENTS
from stdm.sample.values import long_id
from tests.support import query, rows_by_table, run
from tests.warehouse.test_truth import columns, naive

pytestmark = pytest.mark.slow

ZONE = "Australia/Sydney"
CLOCKS_GO_BACK = datetime(2026, 4, 4, 16, tzinfo=UTC)
END = datetime(2026, 4, 8, tzinfo=UTC)
HOUR = timedelta(hours=1)
OUTAGE = oddities.total_outage(END - timedelta(days=1), END)


@pytest.fixture(scope="module")
def org():
    return list(generate(Recipe(120, 9, END, seed=3, prompt_bytes=100, incidents=OUTAGE)))


@pytest.fixture(scope="module")
def built(once, org):
    def fill(folder):
        odd = oddities.without_failed_outputs(org)
        odd[::2] = oddities.with_other_id_forms(odd[::2])
        odd = oddities.on_local_clock(odd, ZONE)
        odd[5:50:9] = oddities.with_impossible_times(odd[5:50:9])
        for number, (name, rows) in enumerate(rows_by_table(odd).items()):
            write_report(TABLES[name], rows, folder / "export" / f"report{number}.csv")
        home = Home(folder / "home")
        home.root.mkdir()
        home.settings_file.write_text(f'input.clock_zone = "{ZONE}"')
        run(home, folder / "export", as_of=str(END))

    return Home(once("odd-org", fill) / "home")


def test_every_session_equals_the_truth(built, org):
    found = query(built, f"select {columns(SessionTruth)} from fct_sessions")
    assert Counter(tuple(row.values()) for row in found) == Counter(
        naive(conversation.truth.session) for conversation in org
    )


def test_every_turn_equals_the_truth_in_both_passes_of_the_repeated_hour(built, org):
    turns = [turn for conversation in org for turn in conversation.truth.turns]
    assert {-1, 0} <= {(turn.started_at - CLOCKS_GO_BACK) // HOUR for turn in turns}
    ours_as_null = "* replace (if(turn_id like 'keyless-%', null, turn_id) as turn_id)"
    found = query(built, f"select {columns(TurnTruth)} from (select {ours_as_null} from fct_turns)")
    assert Counter(tuple(row.values()) for row in found) == Counter(map(naive, turns))


def test_every_step_has_its_true_time_or_none(built, org):
    def starts(conversations):
        rows = rows_by_table(conversations)["steps"]
        return {row["step_id"]: row["started_at"].replace(tzinfo=None) for row in rows}

    spoilt = starts(oddities.with_impossible_times(org[5:50:9]))
    expected = starts(org) | {key: None for key, time in spoilt.items() if time.year == 9999}
    found = query(built, "select step_id, started_at from fct_steps")
    assert [row for row in found if row["started_at"] != expected[row["step_id"]]] == []
    assert None in {row["started_at"] for row in found}


def test_each_user_has_one_id_in_its_long_form(built, org):
    users = {row["actor_id"] for row in rows_by_table(org)["participants"] if row["role"] == "USER"}
    found = query(built, "select distinct user_id from fct_sessions where user_id is not null")
    assert {row["user_id"] for row in found} == {long_id(user[:15]) for user in users}


def test_the_outage_opens_an_incident(built):
    found = query(built, "from fct_incidents where status = 'open' and rules like '%error_rate%'")
    assert {row["agent_name"] for row in found} == {agent.name for agent in AGENTS.values()}
