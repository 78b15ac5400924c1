import shutil
from contextlib import suppress
from datetime import timedelta
from unittest import mock

import pytest

from stdm.common.errors import DataRefusedError
from stdm.home import Home
from stdm.sample import SMALL_RECIPE, generate
from tests.dealing import END
from tests.rows import step, turn
from tests.support import SAMPLE, deliver, files_holding, lake_rows, query, stdm
from tests.upgrade import released
from tests.upgrade.write_home import FORGOTTEN_SESSION


def keys(home, name, column):
    return [row[column] for row in lake_rows(home, name, column)]


def user(session, actor):
    return {"session_id": session, "role": "USER", "actor_id": actor, "agent_name": "Ada"}


def test_a_forgotten_session_leaves_every_byte_and_stays_gone(built_home):
    org = list(generate(SMALL_RECIPE))
    target = max(org, key=lambda conversation: len(conversation.truth.turns))
    ids = [target.truth.session.session_id, target.rows["steps"][0]["step_id"]]
    assert files_holding(built_home.root, ids[1])

    result = stdm(built_home, "forget", "--session", ids[0], "--yes")
    assert result.status == 0
    assert f"the source file {SAMPLE.as_posix()}" in result.err
    assert query(built_home, "select sum(session_count) as n from agg_agent_daily") == [
        {"n": len(org) - 1}
    ]
    deliver(built_home, SAMPLE)
    for each in ids:
        assert not files_holding(built_home.root, each)
    assert len(lake_rows(built_home, "sessions")) == len(org) - 1


@pytest.mark.slow
def test_an_erasure_cut_off_after_the_warehouse_is_finished_when_asked_again(built_home):
    ids = (row["session_id"] for row in query(built_home, "from fct_sessions"))
    shown = next(each for each in ids if each in built_home.report.read_text())
    forget = ("forget", "--session", shown, "--yes")
    with mock.patch("stdm.dashboards.report.refresh", side_effect=OSError("cut off")):
        assert stdm(built_home, *forget).status == 1
    assert files_holding(built_home.root, shown) == [built_home.report]

    assert stdm(built_home, *forget).status == 0

    assert files_holding(built_home.root, shown) == []


def test_the_start_of_an_id_is_refused_and_not_reported_as_kept_out(built_home):
    (row,) = query(built_home, "select max(session_id) as id from fct_sessions")

    result = stdm(built_home, "forget", "--session", row["id"][:20], "--yes")

    assert (result.status, f"whole id: {row['id']}" in result.err) == (2, True)
    assert row["id"] in keys(built_home, "sessions", "session_id")


def test_nothing_is_erased_without_consent(home, give):
    give(interactions=[turn("t1", "s1")])
    result = stdm(home, "forget", "--session", "s1")
    assert result.status == 2
    assert "Found 1 session, with rows: 1 in interactions" in result.err
    assert keys(home, "interactions", "interaction_id") == ["t1"]


def test_a_match_reaches_held_deliveries_and_rows_set_aside(home, give):
    secret = '{"name": "Zo\\u00eb (VIP)"}'
    others = [step(f"other-{n}", "t2") for n in range(200)]
    give(
        interactions=[turn("t1", "s1"), turn("t2", "s2")],
        steps=[step("a", "t1"), step("b", "t1", input=secret, ended_at="soon"), *others],
    )
    with pytest.raises(DataRefusedError):
        give(steps=[step("c", "t9", output=secret)], without=["error"])
    assert len(files_holding(home.root, "(VIP)")) == 2

    assert stdm(home, "forget", "--match", "ZOë (vip)", "--yes").status == 0
    assert not files_holding(home.root, "(VIP)")
    assert keys(home, "interactions", "interaction_id") == ["t2"]
    assert len(keys(home, "steps", "step_id")) == 200


def test_a_participant_is_found_by_either_length_of_id(home, give):
    give(
        participants=[
            user("s1", "005000000000001"),
            user("s2", "005000000000001AAA"),
            user("s3", "005000000000002"),
        ]
    )
    assert stdm(home, "forget", "--participant", "005000000000001AAA", "--yes").status == 0
    assert keys(home, "participants", "session_id") == ["s3"]


def test_rows_that_waited_go_when_their_link_to_a_forgotten_session_arrives(home, give):
    give(interactions=[turn("t1", "s1")], steps=[step("late", "t2", input="their secret")])
    stdm(home, "forget", "--session", "s1", "--yes")
    give(interactions=[turn("t2", "s1"), turn("t3", "s2")])
    assert not files_holding(home.root, "their secret")
    assert keys(home, "interactions", "interaction_id") == ["t3"]


def test_audit_rows_go_by_every_way_that_leads_to_them(home, give):
    at = {"logged_at": END}
    give(
        interactions=[turn("t1", "s1")],
        steps=[step("a", "t1", generation_id="g1")],
        requests=[at | {"request_id": "r1", "session_id": '"s1"', "group_id": "group"}],
        request_tags=[at | {"request_tag_id": "x1", "request_id": "r1", "value": "secret"}],
        generations=[at | {"generation_id": "g1", "response_id": "absent", "response": "secret"}],
        feedback=[at | {"feedback_id": "f1", "group_id": "group", "rating": "BAD"}],
        feedback_details=[at | {"detail_id": "d1", "feedback_id": "f1", "comment": "secret"}],
    )
    assert len(files_holding(home.root, "secret")) == 3
    stdm(home, "forget", "--session", "s1", "--yes")
    assert not files_holding(home.root, "secret")


def test_a_restored_lake_and_a_later_delivery_both_lose_what_was_forgotten(home, give, tmp_path):
    give(interactions=[turn("t1", "s1"), turn("t2", "s2")])
    backup = shutil.copytree(home.lake, tmp_path / "backup")
    stdm(home, "forget", "--session", "s1", "--yes")
    shutil.rmtree(home.lake)
    shutil.copytree(backup, home.lake)
    stdm(home, "forget", "--session", "not-landed-yet", "--yes")
    give(interactions=[turn("t3", "not-landed-yet")])
    assert keys(home, "interactions", "interaction_id") == ["t2"]


def test_a_match_takes_whole_addresses_and_counts_the_longer_ones(home, give):
    said = ["to ana@shop.test.", "to dana@shop.test", "to ana@shop.test.au", "ana%40shop.test"]
    give(
        interactions=[turn(f"t{n}", f"s{n}") for n in range(5)],
        steps=[step(f"a{n}", f"t{n}", input=text) for n, text in enumerate(said)],
    )

    result = stdm(home, "forget", "--match", "ana@shop.test", "--yes")

    assert keys(home, "interactions", "session_id") == ["s1", "s2", "s4"]
    assert "Left out: 2 sessions (4 rows)" in result.err
    assert "Add --partial" in result.err
    stdm(home, "forget", "--match", "ana@shop.test", "--partial", "--yes")
    assert keys(home, "interactions", "session_id") == ["s4"]


def test_a_name_of_two_chinese_characters_is_long_enough(home, give):
    give(steps=[step("a", "t1", input="我是李明先生"), step("b", "t2", input="李先生")])
    assert "我是[李明]先生" in stdm(home, "forget", "--match", "李明", "--yes").err
    assert keys(home, "steps", "step_id") == ["b"]


def test_the_preview_shows_each_session_with_its_match_and_counts_the_users(home, give):
    at = {"logged_at": END}
    give(
        participants=[user("s1", "ann"), user("s2", "bob"), user("s3", "ann")],
        interactions=[turn("t1", "s1"), turn("t2", "s2", days_ago=1), turn("t3", "s3")],
        steps=[
            step("a", "t1", input="I am Ana Ruiz"),
            step("b", "t2", generation_id="g1"),
            step("c", "t3", step_name="Ask Ana Ruiz"),
        ],
        generations=[at | {"generation_id": "g1", "response_id": "r", "response": "ANA RUIZ, hi"}],
    )

    shown = stdm(home, "forget", "--match", "ana ruiz").err

    assert f"  s1  {END.date()}  Ada  ann\n    I am [Ana Ruiz]\n" in shown
    assert f"  s2  {END.date() - timedelta(days=1)}  Ada  bob\n    [ANA RUIZ], hi\n" in shown
    assert "Ask [Ana Ruiz]" in shown
    assert "That is 2 different users." in shown


def test_a_participant_goes_from_every_column_that_names_a_user(home, give):
    ann, at = "005000000000001", {"logged_at": END}
    request = at | {"session_id": "NOT_SET", "user_id": f'"{ann}AAA"'}
    give(
        interactions=[
            turn("t1", "owned", owner_id=ann),
            turn("t2", "known", individual_id=ann),
            turn("t3", "other"),
        ],
        requests=[request | {"request_id": "r1"}, request | {"request_id": "r2", "user_id": "bob"}],
        responses=[at | {"response_id": "p1", "request_id": "r1"}],
        generations=[at | {"generation_id": "g1", "response_id": "p1"}],
        feedback=[
            at | {"feedback_id": "f1", "generation_id": "g1", "rating": "BAD"},
            at | {"feedback_id": "f2", "user_id": ann, "rating": "BAD"},
        ],
    )

    assert stdm(home, "forget", "--participant", ann, "--yes").status == 0

    assert keys(home, "interactions", "session_id") == ["other"]
    assert keys(home, "requests", "request_id") == ["r2"]
    assert not any(lake_rows(home, name) for name in ("responses", "generations", "feedback"))


def test_the_user_that_an_agent_runs_as_takes_no_customer_with_it(home, give):
    give(
        participants=[user("s1", "ann")],
        requests=[{"request_id": "r1", "session_id": "s1", "user_id": "005x", "logged_at": END}],
    )
    said = stdm(home, "forget", "--participant", "005x", "--yes").err
    assert keys(home, "participants", "session_id") == ["s1"]
    assert f'"005x" is still in:\n  {home.lake / "requests"}' in said


def test_a_session_stays_forgotten_when_state_is_lost(home, give):
    give(interactions=[turn("t1", "s1"), turn("t2", "s2")])
    stdm(home, "forget", "--session", "s1", "--yes")
    shutil.rmtree(home.state)
    give(interactions=[turn("t1", "s1")])
    assert keys(home, "interactions", "session_id") == ["s2"]


def test_a_lake_and_a_state_that_each_forgot_someone_keep_both_out(home, give, tmp_path):
    turns = [turn(f"t{n}", f"s{n}") for n in range(3)]
    give(interactions=turns)
    other = Home(shutil.copytree(home.root, tmp_path / "other"))
    stdm(home, "forget", "--session", "s0", "--yes")
    stdm(other, "forget", "--session", "s1", "--yes")
    shutil.copytree(other.state, home.state, dirs_exist_ok=True)

    deliver(home)
    assert keys(home, "interactions", "session_id") == ["s2"]
    give(interactions=turns)
    assert keys(home, "interactions", "session_id") == ["s2"]


def test_a_home_of_the_first_release_survives_losing_state_after_one_run(home):
    released.unpack(home.root)
    with suppress(DataRefusedError):  # It has a held delivery.
        deliver(home)
    shutil.rmtree(home.state)
    deliver(home, home.inbox / "export")
    assert FORGOTTEN_SESSION not in keys(home, "sessions", "session_id")


def test_nothing_is_erased_while_a_lake_file_is_damaged(home, give):
    give(interactions=[turn("t1", "s1")], steps=[step("a", "t1")])
    (cut,) = home.lake.glob("steps/*/*.parquet")
    cut.write_bytes(cut.read_bytes()[:100])

    result = stdm(home, "forget", "--session", "s1", "--yes")

    assert (result.status, cut.name in result.err) == (1, True)
    assert keys(home, "interactions", "session_id") == ["s1"]
