"""One org on a real Trino and on DuckDB, side by side. The tests run in order, on one cluster."""

import os
import shutil
import threading
from datetime import timedelta
from unittest import mock

import pytest

from stdm.common import atomic
from stdm.dashboards.boards import BOARDS, CHARTS
from stdm.dashboards.superset.charts import for_trino
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.publishing import postgres
from stdm.warehouse import reader, scope
from tests.dealing import END, deal, small_org
from tests.servers import bucket, postgres_cluster, superset_browser, trino_cluster
from tests.servers.trino_checks import (
    assert_same_marts,
    assert_same_rows,
    files_of_iceberg_holding,
    published,
)
from tests.support import export, files_holding, free_port, marts, query, run, stdm

SETTINGS = """
    time_zone = "Asia/Kolkata"
    session_variables = ["customer_tier"]
    escalation.topics = ["Escalation"]
"""
ODD_ERRORS = ["値'abc'は無効です", "Лид5 пуст", "\xa0a\vb é7\xa0", "Can't find 'x' or 12"]
CLOSED_PORT = f"https://127.0.0.1:{free_port()}"
OWN_MODEL = "select var_customer_tier, count(*) as n from {{ ref('fct_sessions') }} group by 1"


def new_home(root):
    home = Home(root)
    (home.dbt / "models").mkdir(parents=True)
    (home.dbt / "models/Tiers.sql").write_text(OWN_MODEL)
    home.settings_file.write_text(SETTINGS)
    return home


def move_to_trino(home, cluster, location, **more):
    settings = {"engine": "trino", "url": cluster.secure_url, "location": location} | more
    with home.settings_file.open("a") as file:
        file.write("\n[warehouse]\n" + "".join(f'{k} = "{v}"\n' for k, v in settings.items()))
    return Home(home.root)


@pytest.fixture(scope="module")
def databases():
    with postgres_cluster.running() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, databases):
    url, folder = databases.new_database(), tmp_path_factory.mktemp
    with (
        bucket.running(folder("s3")) as on_s3,
        trino_cluster.running(folder("trino"), url, bucket=on_s3) as started,
        mock.patch.dict(
            os.environ,
            STDM_ICEBERG_URL=url,
            STDM_TRINO_PASSWORD=trino_cluster.PASSWORD,
            REQUESTS_CA_BUNDLE=str(started.authorities),
        ),
    ):
        yield started


@pytest.fixture(scope="module")
def org():
    rows = small_org(seed=5, sessions_per_day=60)
    del rows["interactions"][::200]  # So that some rows wait for ever.
    for step, error in zip(rows["steps"][::500], ODD_ERRORS, strict=False):
        step["error"] = error
    return rows


@pytest.fixture(scope="module")
def deliveries(org, tmp_path_factory):
    return deal(org, tmp_path_factory.mktemp("dealt"), seed=5, count=3)


@pytest.fixture(scope="module")
def clean(org, tmp_path_factory):
    """All the rows in one delivery, on DuckDB."""
    folder = tmp_path_factory.mktemp("clean")
    home = new_home(folder / "home")
    run(home, export(folder / "all", org), as_of=END)
    return home


@pytest.fixture(scope="module")
def home(cluster, deliveries, tmp_path_factory):
    """After two of the three deliveries."""
    home = new_home(tmp_path_factory.mktemp("homes") / "o'brien #1 [home]")
    home = move_to_trino(home, cluster, (cluster.folder / "iceberg").as_uri())
    for days_before, folder in zip((3, 1), deliveries, strict=False):
        run(home, folder, as_of=END - timedelta(days=days_before))
    return home


def test_a_worker_killed_during_a_build_fails_the_run_and_readers_see_no_change(
    cluster, home, deliveries
):
    before = published(cluster), marts(home)
    inserts = (
        "select count(*) from system.runtime.queries "
        "where source like 'dbt-trino%' and regexp_like(query, 'insert into \\S+fct_turns')"
    )
    earlier = cluster.rows(inserts)

    def kill_once_some_facts_are_changed():
        trino_cluster.wait_until(lambda: cluster.rows(inserts) != earlier, 600)
        cluster.kill("worker")

    killer = threading.Thread(target=kill_once_some_facts_are_changed)
    killer.start()
    result = stdm(home, "run", deliveries[2], "--as-of", END)
    killer.join()
    cluster.start("worker")

    assert result.status == 1
    assert "Run again once it is healthy" in result.err
    assert "The warehouse still shows the run of 2026-10-07" in result.err
    assert (published(cluster), marts(home)) == before
    drafted = cluster.rows("select count(*) from stdm_draft.fct_steps")
    assert drafted[0][0] > len(before[0]["fct_steps"]) > 0


def test_the_next_run_ends_in_the_marts_of_a_clean_build_on_duckdb(cluster, home, clean, org):
    result = run(home, as_of=END)

    assert "Rebuilt" not in result.err
    expected = marts(clean)
    assert len(expected["fct_sessions"]) == len(org["sessions"])
    assert [name for name, rows in expected.items() if not rows] == []
    assert_same_marts(clean, published(cluster))
    assert_same_marts(clean, marts(home))


def test_both_nodes_did_work(cluster, home):
    rows = dict(
        cluster.rows("""
            select tasks.node_id, sum(tasks.physical_input_bytes)
            from system.runtime.tasks join system.runtime.queries using (query_id)
            where queries.source like 'dbt-trino%' group by 1""")
    )

    print(f"Bytes of Iceberg files that each node read for dbt: {rows}")
    assert rows["coordinator"] > 0
    assert rows["worker"] > 0


@pytest.mark.parametrize("command", [("findings",), ("sessions",), ("alerts", "backtest")])
def test_commands_answer_as_on_duckdb(home, clean, command):
    ours, theirs = (stdm(each, *command, "--format", "json").json() for each in (home, clean))

    assert ours == theirs


def test_columns_are_described_and_reach_postgres(cluster, home, databases, monkeypatch):
    described = {row[0]: row[3] for row in cluster.rows("describe stdm.fct_turns")}
    comments = "from duckdb_columns() where table_name = 'fct_turns'"
    assert all(described.values())
    assert {row["column_name"]: row["comment"] for row in query(home, comments)} == described

    monkeypatch.setenv("STDM_POSTGRES_URL", databases.new_database())
    with home.lock():
        assert postgres.publish(Lake.open(home)) > sum(map(len, marts(home).values()))


def test_every_chart_gives_the_rows_on_trino_that_it_gives_on_duckdb(cluster, home):
    with reader.marts(home) as con:
        for chart in CHARTS:
            on_trino = cluster.rows(for_trino(chart).select(schema="stdm"))
            assert_same_rows(on_trino, con.execute(chart.select()).fetchall(), chart.title)


def test_superset_shows_the_numbers_from_trino(cluster, home):
    with superset_browser.signed_in(home) as superset:
        assert superset.sql("select node_id from system.runtime.nodes").ok
        superset.open(BOARDS[1])
        superset.open(BOARDS[0])
        superset.expect_headline("not is_test")


def test_a_failing_test_publishes_only_the_pipelines_state(cluster, home):
    before = cluster.iceberg.load_table("stdm.fct_turns").metadata_location
    (home.dbt / "tests").mkdir()
    (home.dbt / "tests/no_turns.sql").write_text("select turn_id from {{ ref('fct_turns') }}")

    result = stdm(home, "run", "--as-of", END + timedelta(days=2))
    shutil.rmtree(home.dbt / "tests")

    assert (result.status, "no_turns" in result.err) == (3, True)
    assert cluster.iceberg.load_table("stdm.fct_turns").metadata_location == before
    assert cluster.rows("select run_outcome from stdm.log_status") == [("refused",)]


def test_forget_leaves_no_trace_in_any_file_or_snapshot(cluster, home, clean):
    # The least id is one that manifests name, cut to 16 characters.
    (row,) = query(home, "select min(session_id) as id from fct_sessions")
    storage = cluster.folder / "iceberg"
    assert {path.suffix for path in files_of_iceberg_holding(storage, row["id"][:16])} == {
        ".avro",
        ".parquet",
    }

    forget = ("forget", "--session", row["id"], "--yes")
    with mock.patch("stdm.warehouse.iceberg.catalog.Catalog.sweep", side_effect=OSError("cut off")):
        assert stdm(home, *forget).status == 1
    assert files_of_iceberg_holding(storage, row["id"][:16])

    for each in (home, clean):
        result = stdm(each, *forget)
        assert (result.status, "Rebuilt" in result.err) == (0, False), result.err

    assert files_of_iceberg_holding(storage, row["id"][:16]) == []
    assert files_holding(home.root, row["id"]) == []
    assert cluster.rows('select count(*) from stdm."fct_sessions$snapshots"') == [(1,)]
    assert_same_marts(clean, published(cluster))


def test_a_new_extraction_leaves_no_file_of_the_build_before(cluster, home):
    storage = cluster.folder / "iceberg"
    as_of = reader.published(home).as_of.isoformat()
    before = set(storage.rglob("fct_errors-*/**/*.parquet"))
    assert before
    with mock.patch("stdm.warehouse.project.extraction", VERSION=0):
        assert "Rebuilt" in run(home, as_of=as_of).err
    assert not before & set(storage.rglob("*.parquet"))
    run(home, as_of=as_of)


def test_a_run_cut_off_between_the_catalog_and_the_file_is_mended_by_the_next(cluster, home, clean):
    (row,) = query(home, "select max(session_id) as id from fct_sessions")
    before, forget = marts(home), ("forget", "--session", row["id"], "--yes")
    assert stdm(clean, *forget).status == 0

    with mock.patch("stdm.warehouse.build.atomic", wraps=atomic) as files:
        files.replace.side_effect = OSError("cut off")
        assert stdm(home, *forget).status == 1

    assert marts(home) == before
    assert_same_marts(clean, published(cluster))

    said = stdm(home, *forget).err
    assert "the Iceberg tables are not those of the last build" in said
    assert "the marts have left" not in said
    assert_same_marts(clean, marts(home))
    assert files_of_iceberg_holding(cluster.folder / "iceberg", row["id"][:16]) == []


def test_no_text_and_no_secret_is_stored(cluster, home, org):
    said = max((row["content"] or "" for row in org["messages"]), key=len)[:30]

    assert files_holding(home.lake, said)
    assert files_of_iceberg_holding(cluster.folder / "iceberg", said) == []
    for secret in (postgres_cluster.PASSWORD, trino_cluster.PASSWORD):
        assert files_holding(home.root, secret) == []


@pytest.mark.parametrize(
    ("setting", "status", "advice"),
    [
        ({"schema": "stdm"}, 2, "belongs to another home"),
        ({"schema": "a", "catalog": "absent"}, 2, "Trino has no catalog absent"),
        ({"schema": "b", "jdbc_catalog_name": "other"}, 2, "jdbc_catalog_name must be"),
        ({"schema": "c", "url": CLOSED_PORT}, 1, "Could not use Trino at"),
        ({"schema": "d", "user": "stranger"}, 1, "Invalid credentials"),
    ],
)
def test_a_wrong_setting_is_named(cluster, home, tmp_path, setting, status, advice):
    location = (cluster.folder / "iceberg").as_uri()

    result = stdm(move_to_trino(new_home(tmp_path), cluster, location, **setting), "run")

    assert (result.status, advice in result.err) == (status, True), result.err


def test_a_reader_names_storage_that_is_gone(cluster, home):
    away = (cluster.folder / "iceberg").rename(cluster.folder / "away")
    result = stdm(home, "findings")
    away.rename(cluster.folder / "iceberg")

    assert (result.status, "Could not read the marts' files" in result.err) == (1, True)


def test_a_home_moves_from_duckdb_to_a_bucket_in_several_passes_and_back(
    cluster, sample_home, tmp_path, monkeypatch
):
    home = Home(shutil.copytree(sample_home.root, tmp_path / "home"))
    lake = Lake.open(home)
    rows = sum(part.rows for part in lake.manifest.parts)
    monkeypatch.setattr(scope, "ROWS_PER_MB", 0.8 * rows / home.settings.memory_mb)
    assert len(list(scope.passes(lake, 0))) == 2
    names = {"catalog": "bucket", "jdbc_catalog_name": "iceberg", "schema": "moved"}
    moved = move_to_trino(home, cluster, f"s3://{bucket.NAME}/org", url=cluster.url, **names)
    monkeypatch.delenv("STDM_TRINO_PASSWORD")

    news = "Rebuilt because the warehouse settings changed. No headline number moved"
    assert news in run(moved).err
    assert_same_marts(sample_home, published(cluster, "bucket.moved"))
    assert_same_marts(sample_home, marts(moved))

    home.settings_file.unlink()
    back = Home(home.root)
    assert_same_marts(sample_home, marts(back))
    said = run(back).err
    assert news in said
    assert f"the marts have left s3://{bucket.NAME}/org/moved-" in said
