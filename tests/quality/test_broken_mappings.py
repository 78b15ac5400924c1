"""Today's export, with one thing wrong, comes to a home that holds a healthy yesterday."""

import shutil
from datetime import timedelta

import pytest

from stdm.catalog import TABLES
from stdm.common.errors import DataRefusedError
from stdm.home import Home
from stdm.lake.manifest import Verdict
from stdm.lake.store import Lake
from stdm.sample import NOT_SET
from tests.dealing import END
from tests.quality.orgs import changed, day, filled, findings, swapped
from tests.support import deliver, export, files_holding

BEHIND = changed("started_at", lambda time: time - timedelta(hours=3))
ROUNDED = changed("sent_at", lambda time: time.replace(microsecond=0))

# The table, what is wrong with it, the rule that must block, and words of its message.
BROKEN = {
    "error unmapped": ("steps", filled(error=None), "errors_reported", "ErrorMessageText"),
    "error not set": ("steps", filled(error=NOT_SET), "errors_reported", "the outputs report"),
    "output blank": ("steps", filled(output=NOT_SET), "filled_columns", "OutputValueText"),
    "channel blank": ("sessions", filled(channel=NOT_SET), "filled_columns", "count as live"),
    "time blank": ("messages", filled(sent_at=None), "filled_columns", "MessageSentTimestamp"),
    "parent blank": ("steps", filled(interaction_id=NOT_SET), "filled_columns", "InteractionId"),
    "input for output": ("steps", swapped("input", "output"), "columns_in_place", "InputValue"),
    "input for error": ("steps", swapped("input", "error"), "columns_in_place", "a payload"),
    "name for type": ("steps", swapped("step_name", "step_type"), "columns_in_place", "StepType"),
    "version for agent": (
        "participants",
        swapped("agent_name", "agent_version"),
        "columns_in_place",
        "AiAgentVersionApiName",
    ),
    "session for turn": (
        "messages",
        swapped("session_id", "interaction_id"),
        "columns_in_place",
        "swapped with ssot__AiAgentSessionId__c",
    ),
    "parent for key": ("steps", swapped("step_id", "interaction_id"), "distinct_keys", "ssot__Id"),
    "end for start": ("steps", swapped("started_at", "ended_at"), "end_after_start", "EndTime"),
    "topic a number": ("interactions", changed("topic", len), "column_types", "TopicApiName"),
    "id a number": ("sessions", changed("session_id", hash), "column_types", "a number"),
    "time a word": ("sessions", filled(started_at="Voice"), "readable_values", "StartTimestamp"),
    "roles renamed": ("participants", filled(role="Owner"), "known_vocabulary", "Role"),
    "local time": ("sessions", BEHIND, "utc_clock", "3 h behind"),
    "whole seconds": ("messages", ROUNDED, "precise_times", "MessageSentTimestamp"),
}


@pytest.fixture
def home(once, tmp_path):
    def fill(folder):
        deliver(Home(folder / "home"), export(folder / "yesterday", day(1)), as_of=END)

    return Home(shutil.copytree(once("guard-history", fill) / "home", tmp_path / "home"))


def today(table, change):
    """Messages come with their turns, so that their ids can be followed."""
    parents = {"interactions": day(0)["interactions"]} if table == "messages" else {}
    return parents | {table: [change(row) for row in day(0)[table]]}


def blocks(home):
    held = next(Lake.open(home).deliveries())
    return [check for check in held.checks if check.verdict is Verdict.BLOCKED]


@pytest.mark.parametrize(("table", "change", "rule", "words"), BROKEN.values(), ids=BROKEN)
def test_a_broken_mapping_is_held_and_named(home, give, table, change, rule, words):
    with pytest.raises(DataRefusedError):
        give(**today(table, change))
    told = [check.message for check in blocks(home) if check.rule == rule]
    assert any(words in each and f" {TABLES[table].label}." in each for each in told), blocks(home)
    assert "stdm doctor" not in repr(blocks(home))


def test_a_good_day_in_the_same_file_hides_no_broken_one(home, tmp_path):
    steps = day(1)["steps"] + [row | {"output": None} for row in day(0)["steps"]]
    with pytest.raises(DataRefusedError, match=r"on 2026-10-07: .*OutputValueText"):
        deliver(Home(tmp_path / "new"), export(tmp_path / "both", {"steps": steps}))


def test_local_time_goes_through_once_its_zone_is_set(home, give):
    with pytest.raises(DataRefusedError, match=r"set clock_zone under \[input\]"):
        give(**today("sessions", BEHIND))
    home.settings_file.write_text('[input]\nclock_zone = "America/Sao_Paulo"\n')
    assert findings(give(**today("sessions", BEHIND))) == []


def test_what_was_said_reaches_no_finding(home, give):
    said = "Ada Lovelace"
    with pytest.raises(DataRefusedError) as refused:
        give(**today("messages", filled(message_type=said)))
    assert said not in str(refused.value)
    assert {path.suffix for path in files_holding(home.root, said)} == {".parquet"}


def test_a_new_step_type_is_named_once(give):
    def named(rows):
        judged = give(steps=[rows[0] | {"step_type": "HANDOFF_STEP"}, *rows[1:]])
        return judged[0].messages(Verdict.WARNED)

    (warning,) = named(day(0)["steps"][:5])
    assert "such as HANDOFF_STEP, in 1 of 5 rows" in warning
    assert named(day(0)["steps"][5:10]) == []


def test_a_narrower_export_only_warns_of_what_it_costs(give):
    (judged,) = give(without=["channel", "output"], **day(0))
    sessions, steps = sorted(judged.messages(Verdict.WARNED), key=lambda told: "Step" in told)
    assert "no ssot__AiAgentChannelType__c" in sessions
    assert "test traffic would count as live" in sessions
    assert "no ssot__OutputValueText__c" in steps


@pytest.mark.parametrize(("days_later", "is_told"), [(1, False), (5, True)])
def test_orphans_warn_only_past_the_look_back(home, tmp_path, days_later, is_told):
    steps = [row for row in day(0)["steps"] if row["started_at"] < END][:400]
    folder = export(tmp_path / "orphans", {"steps": steps})
    told = findings(deliver(home, folder, as_of=END + timedelta(days=days_later)))
    orphans = sum(row["interaction_id"] != NOT_SET for row in steps)
    assert told == ([("parents_found", Verdict.WARNED, orphans)] if is_told else [])


def test_a_day_without_errors_is_not_held(give):
    steps = [
        row | {"error": NOT_SET} for row in day(0)["steps"] if "error" not in row["output"].lower()
    ]
    assert Verdict.BLOCKED not in [verdict for _, verdict, _ in findings(give(steps=steps))]


def test_late_rows_of_one_type_raise_nothing(give):
    ends = [row for row in day(0)["steps"] if row["step_type"] == "SESSION_END"]
    assert len(ends) > 40
    assert [told for told in findings(give(steps=ends)) if told[0] != "parents_found"] == []


def test_held_rows_may_come_again_with_every_cell_blank(give):
    def emptied(name):
        key = TABLES[name].key
        return [{key: row[key]} for row in day(1)[name] if row[key] != NOT_SET]

    assert findings(give(**{name: emptied(name) for name in ("interactions", "steps")})) == []


def test_prompts_may_be_left_unpulled(home, tmp_path):
    home.settings_file.write_text("[org]\npull_prompts = false\n")
    folder = export(tmp_path / "lean", day(0), without=["input"])
    assert findings(deliver(home, folder, as_of=END)) == []
