"""Publishing to a real PostgreSQL: `make test-postgres`."""

import re
from collections import Counter
from decimal import Decimal

import psycopg
import pytest

from stdm.common import duck
from stdm.common.errors import DataRefusedError, StdmError
from stdm.dashboards.boards.parts import STATUS
from stdm.lake.store import Lake
from stdm.publishing import postgres
from stdm.warehouse import reader
from tests.alerts.conftest import webhook as webhook
from tests.servers import postgres_cluster
from tests.servers.postgres_cluster import PASSWORD
from tests.support import SAMPLE, SAMPLE_NOW, deliver, files_holding, query, run, stdm


@pytest.fixture(scope="module")
def cluster(sample_home):
    with postgres_cluster.running() as started:
        yield started


@pytest.fixture
def pg(cluster, monkeypatch):
    url = cluster.new_database()
    monkeypatch.setenv("STDM_POSTGRES_URL", url)
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection


def publish(home):
    with home.lock():
        return postgres.publish(Lake.open(home))


def edit(home, statement):
    """Stands in for a run in which a user's own model changed."""
    with duck.connect(home.warehouse) as con:
        con.execute(statement)


def rows(pg, select):
    return pg.execute(select).fetchall()


def assert_equal(home):
    with reader.marts(home) as con, psycopg.connect(postgres.url()) as pg:
        for name in duck.values(con, "show tables"):
            ours = con.sql(f"from {name}")
            theirs = rows(
                pg, f"select {', '.join(map(duck.identifier, ours.columns))} from stdm.{name}"
            )
            assert Counter(map(repr, map(plain, theirs))) == Counter(
                map(repr, map(plain, ours.fetchall()))
            ), name


def plain(row):
    return [float(cell) if isinstance(cell, Decimal | int) else cell for cell in row]


def late_export(folder, session_id):
    """The sample's row of this session, under a new id."""
    name = "ssot__AiAgentSession__dlm.csv"
    header, *lines = (SAMPLE / name).read_text(encoding="utf-8").splitlines()
    (line,) = [line for line in lines if session_id in line]
    folder.mkdir()
    (folder / name).write_text(f"{header}\n{line.replace(session_id, folder.name)}\n", "utf-8")
    return folder


def test_every_table_arrives_with_comments_and_indexes(built_home, pg):
    publish(built_home)

    assert_equal(built_home)
    comments = "select obj_description(oid), col_description(oid, 1) from pg_class"
    assert all(rows(pg, f"{comments} where relname = 'fct_turns'")[0])
    indexes = rows(pg, "select indexdef from pg_indexes where tablename = 'fct_turns'")
    assert {re.findall(r"\((\w+)\)", index)[0] for (index,) in indexes} == {
        "turn_date",
        "session_id",
    }
    assert publish(built_home) == 0


def test_a_refusal_sends_the_pipelines_state_and_no_row_of_a_mart(built_home, pg, tmp_path):
    publish(built_home)
    versions = (
        "select xmin::text from stdm.fct_sessions union select xmin::text from stdm.dim_agents"
    )
    before = rows(pg, versions)
    (tmp_path / "empty.csv").touch()

    with pytest.raises(DataRefusedError):
        deliver(built_home, tmp_path / "empty.csv")

    assert "1 delivery is held." in rows(pg, STATUS.select(schema="stdm"))[0][0]
    assert rows(pg, versions) == before
    assert_equal(built_home)
    assert publish(built_home) == 0


def test_an_outage_fails_the_run_and_the_next_sends_only_the_missed_days(
    built_home, cluster, pg, webhook, tmp_path
):
    rule = '{ name = "busy", metric = "traffic", above = 1 }'
    built_home.settings_file.write_text(f"[alerts]\nrules = [{rule}]")
    publish(built_home)
    days = query(built_home, "select min(session_id) id from fct_sessions group by session_date")
    versions = "select session_date, min(xmin::text) from stdm.fct_sessions group by 1"
    before = set(rows(pg, versions))

    cluster.stop()
    try:
        late = late_export(tmp_path / "late-1", days[0]["id"])
        failed = stdm(built_home, "run", late, "--as-of", SAMPLE_NOW)
    finally:
        cluster.start()
    assert failed.status == 1
    assert "Could not connect to PostgreSQL" in failed.err
    assert query(built_home, "from fct_sessions where session_id = 'late-1'")
    assert "Alert: failed run" in webhook.titles
    assert any("busy" in body for body in webhook.bodies)
    assert not files_holding(built_home.root, PASSWORD)

    run(built_home)
    assert_equal(built_home)
    with psycopg.connect(postgres.url()) as again:
        assert len(before - set(rows(again, versions))) == 1 < len(before)


def test_forget_reaches_postgres_or_says_that_it_did_not(built_home, pg, monkeypatch, capsys):
    publish(built_home)
    state = built_home.state / "postgres.json"
    before_the_erasure = state.read_bytes()
    ((session_id,),) = rows(pg, "select min(session_id) from stdm.fct_steps")

    assert stdm(built_home, "forget", "--session", session_id, "--yes").status == 0
    assert not rows(pg, f"select from stdm.fct_steps where session_id = '{session_id}'")
    assert_equal(built_home)

    state.write_bytes(before_the_erasure)
    monkeypatch.setenv("STDM_POSTGRES_URL", postgres.url().replace(PASSWORD, "wrong"))
    with pytest.raises(StdmError, match=r"(?s)password is wrong.*still holds"):
        publish(built_home)
    monkeypatch.delenv("STDM_POSTGRES_URL")
    publish(built_home)
    assert "PostgreSQL still holds" in capsys.readouterr().err


def test_forget_names_the_places_that_the_home_has_left(built_home, pg):
    publish(built_home)
    built_home.settings_file.write_text('[postgres]\nschema = "moved"')
    on_trino = "iceberg.old at s3://lakehouse/stdm"
    last_build = f"""replace(record, '"duckdb"', '"{on_trino}"')"""
    edit(built_home, f"update _stdm.build set record = {last_build}")
    ((session_id,),) = rows(pg, "select min(session_id) from stdm.fct_steps")

    said = stdm(built_home, "forget", "--session", session_id, "--yes").err

    assert f"not reach the PostgreSQL schema stdm or the Iceberg schema {on_trino}, where" in said


def test_a_rebuild_replaces_every_row_and_keeps_views_and_grants(built_home, pg):
    publish(built_home)
    pg.execute("""
        create view stdm.slow as select turn_id from stdm.fct_turns;
        create role analyst;
        grant select on stdm.fct_turns to analyst;
        update stdm.fct_turns set topic = 'spoilt';
    """)

    assert stdm(built_home, "rebuild", "--as-of", SAMPLE_NOW).status == 0

    assert_equal(built_home)
    assert rows(pg, "select from stdm.slow")
    assert rows(pg, "select has_table_privilege('analyst', 'stdm.fct_turns', 'select')") == [
        (True,)
    ]


def test_awkward_values_and_names_arrive_as_they_are(built_home, pg):
    texts = ["", "a\n\\.\nb", "\r", "\\.", "\\N", 'a,"b"\r\nc', "'); drop table x; --", "<b>é</b>"]
    edit(built_home, f"""
        create table texts as select unnest({duck.text_list(texts)} || [null]) as "1% ""odd"" name";
        create table kinds as select [1, 2] a, {{'k': 'v'}} b, '\\x00\\xFF'::blob c, 1.50 d,
            'a' || chr(0) e, 'infinity'::double f, interval 2 day g;
        create table pairs as select *, 1 as one from texts;
        create view seen as select 1 as one;
        comment on table texts is 'it''s 100%';
    """)  # fmt: skip
    publish(built_home)

    for table in ("texts", "pairs"):
        assert Counter(row[0] for row in rows(pg, f"table stdm.{table}")) == Counter([*texts, None])
    (kinds,) = rows(pg, "table stdm.kinds")
    assert kinds[:6] == ([1, 2], {"k": "v"}, b"\0\xff", Decimal("1.5"), "a\ufffd", float("inf"))
    assert rows(pg, "table stdm.seen") == [(1,)]


def test_columns_are_added_changed_and_dropped_in_place(built_home, pg):
    edit(built_home, "create table mine as select 'x' a, 2 b, 3 c")
    publish(built_home)
    pg.execute("create view stdm.on_mine as select c from stdm.mine")

    edit(built_home, "create or replace table mine as select 1 a, 3 c, true d")
    publish(built_home)

    assert rows(pg, "table stdm.mine") == [(1, 3, True)]
    assert rows(pg, "table stdm.on_mine") == [(3,)]


@pytest.mark.parametrize(
    "change",
    ["alter table mine alter a type varchar", "alter table mine drop a", "drop table mine"],
)
def test_a_view_that_blocks_a_change_is_named_and_nothing_changes(built_home, pg, change):
    edit(built_home, "create table mine as select 1 a, 2 b")
    publish(built_home)
    pg.execute("create view public.board_pack as select a from stdm.mine")
    edit(built_home, f"{change}; delete from dim_agents")

    with pytest.raises(StdmError, match="view board_pack"):
        publish(built_home)
    assert rows(pg, "table stdm.dim_agents")

    pg.execute("drop view board_pack")
    publish(built_home)
    assert_equal(built_home)


def test_tables_that_stdm_did_not_create_are_never_touched(built_home, pg):
    pg.execute("create schema stdm; create table stdm.budget as select 1")
    publish(built_home)
    pg.execute("drop table stdm.dim_agents; create table stdm.dim_agents as select 2")

    with pytest.raises(StdmError, match="dim_agents, which stdm did not create"):
        publish(built_home)
    assert rows(pg, "select * from stdm.budget, stdm.dim_agents") == [(1, 2)]

    pg.execute("drop table stdm.dim_agents")
    publish(built_home)
    assert_equal(built_home)


def test_owning_the_chosen_schema_is_all_the_right_it_takes(built_home, cluster, pg, monkeypatch):
    pg.execute(f"create role etl login password '{PASSWORD}'; create schema emea authorization etl")
    monkeypatch.setenv("STDM_POSTGRES_URL", cluster.url(pg.info.dbname, "etl"))
    built_home.settings_file.write_text('[postgres]\nschema = "emea"')

    publish(built_home)

    assert rows(pg, "table emea.fct_sessions")
