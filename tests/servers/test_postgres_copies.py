"""Copies of one home that publish to one place: PostgreSQL, or Iceberg's catalog in PostgreSQL.

Each test runs against both. Neither dbt nor Trino is needed to decide who may publish, so two
tables made straight from the lake stand in for a build.
"""

import shutil
from contextlib import contextmanager
from unittest import mock

import msgspec
import psycopg
import pytest

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.errors import StdmError, UsageError
from stdm.home import Home
from stdm.lake import forgetting
from stdm.lake.forgetting import Forgotten
from stdm.lake.selection import Selection
from stdm.lake.store import Lake
from stdm.publishing import postgres
from stdm.warehouse import logs
from stdm.warehouse.iceberg import Trino, tables
from stdm.warehouse.iceberg.catalog import Catalog
from stdm.warehouse.project import Project
from stdm.warehouse.reader import BUILD_TABLE, Build
from tests.dealing import END
from tests.servers import postgres_cluster
from tests.support import SAMPLE_NOW, deliver, export, query, stdm


@contextmanager
def built(home):
    """The lake, with its log and its sessions in the warehouse file."""
    home.warehouse.unlink(missing_ok=True)
    with home.lock(), duck.connect(home.warehouse) as con:
        lake, table = Lake.open(home), TABLES["sessions"]
        logs.record(con, lake)
        revision = Forgotten.load(home).revision
        record = Build(END, len(lake.manifest.batches), "", revision, {}, {}, [])
        stored = duck.literal(msgspec.json.encode(record).decode())
        rows = lake.scan(table, lake.parts(table))
        con.execute(f"""
            create table fct_sessions as select session_id from {rows};
            create schema _stdm;
            create table _stdm.changes as
            select 0 number, uuid()::varchar token, '{{}}' date_columns, []::date[] dates;
            create table {BUILD_TABLE} as select {stored}
        """)
        yield lake, con


class OnPostgres:
    variable, settings = "STDM_POSTGRES_URL", ""

    def __init__(self, pg, folder):
        self.pg = pg

    def publish(self, home, takes_over=False):
        with built(home) as (lake, con):
            con.close()
            postgres.publish(lake, takes_over=takes_over)

    def sessions(self, home):
        return sorted(row[0] for row in self.pg.execute("table stdm.fct_sessions"))

    def everything(self):
        names = ("_stdm_published", "fct_sessions", "log_deliveries")
        return [self.pg.execute(f"select xmin, * from stdm.{name}").fetchall() for name in names]

    def as_the_first_release_left_it(self, home):
        record = "record - 'position' || jsonb_build_object('origin', %s::text)"
        origin = Lake.open(home).manifest.batches[0]
        self.pg.execute(f"update stdm._stdm_published set record = {record}", [origin])


class OnIceberg:
    variable = "STDM_ICEBERG_URL"

    def __init__(self, pg, folder):
        self.pg, self.folder = pg, folder
        self.settings = f"""
            [warehouse]
            engine = "trino"
            url = "http://127.0.0.1:1"
            location = "{folder.as_uri()}"
        """

    def publish(self, home, takes_over=False, meanwhile=lambda: None):
        with built(home) as (lake, con), mock.patch.object(Trino, "_marts", dict):
            engine = Trino(Project(home), lake, takes_over)
            engine.begin(None)
            meanwhile()
            engine.publish(Build(END, 0, "", 0, {}, {}, [], engine.seal(con)))
            engine.sweep([])

    def sessions(self, home):
        catalog = Catalog.open(home.settings.warehouse, Lake.open(home).manifest.hash_key)
        return sorted(
            row[0] for row in tables.read_published(catalog, "fct_sessions", ["session_id"])
        )

    def everything(self):
        names = ("iceberg_tables", "iceberg_namespace_properties")
        rows = [self.pg.execute(f"select xmin, * from {name}").fetchall() for name in names]
        return rows, sorted(self.folder.rglob("*"))

    def as_the_first_release_left_it(self, home):
        self.pg.execute("delete from iceberg_namespace_properties where property_key ~ 'position'")


both = pytest.mark.parametrize("place", [OnPostgres, OnIceberg], indirect=True)
on_postgres = pytest.mark.parametrize("place", [OnPostgres], indirect=True)
on_iceberg = pytest.mark.parametrize("place", [OnIceberg], indirect=True)


@pytest.fixture(scope="module")
def cluster():
    with postgres_cluster.running() as started:
        yield started


@pytest.fixture
def place(request, cluster, monkeypatch, tmp_path):
    url = cluster.new_database()
    monkeypatch.setenv(request.param.variable, url)
    with psycopg.connect(url, autocommit=True) as pg:
        yield request.param(pg, tmp_path / "iceberg")


@pytest.fixture
def original(home, place):
    """It has published the sessions a and b."""
    home.create()
    home.settings_file.write_text(place.settings)
    add(home, "a", "b")
    place.publish(home)
    return home


@pytest.fixture
def copy(original, tmp_path):
    return Home(shutil.copytree(original.root, tmp_path / "copy"))


def add(home, *session_ids):
    rows = [{"session_id": each, "started_at": END} for each in session_ids]
    deliver(home, export(home.root.parent / f"export-{session_ids[0]}", {"sessions": rows}))


def forget(home, *session_ids):
    with home.lock(), (lake := Lake.open(home)).connect() as con:
        selection = Selection(con, lake, lake.all_parts())
        for each in session_ids:
            selection.add_session(each)
        forgetting.remember(selection)
        forgetting.erase(selection)
        lake.commit()


def refusal(place, home):
    """A UsageError, because the retry sensor leaves those alone."""
    before = place.everything()
    with pytest.raises(UsageError, match="stdm rebuild --take-over") as raised:
        place.publish(home)
    assert place.everything() == before
    return str(raised.value)


@both
def test_an_older_copy_is_refused_until_it_takes_over(place, original, copy):
    add(original, "c")
    place.publish(original)

    said = refusal(place, copy)
    assert "has 1 load of rows that this copy of the home lacks" in said
    assert "bring back" not in said

    place.publish(copy, takes_over=True)
    assert place.sessions(copy) == ["a", "b"]
    add(copy, "d")
    place.publish(copy)
    assert place.sessions(copy) == ["a", "b", "d"]


@both
def test_a_copy_that_lacks_only_an_erasure_is_refused_until_it_has_it(place, original, copy):
    forget(original, "a")
    place.publish(original)
    forget(copy, "b")  # As many erasures, but not the same.

    assert "would bring back 1 session that `stdm forget` erased" in refusal(place, copy)

    forget(copy, "a")
    place.publish(copy)
    assert place.sessions(copy) == []


@both
def test_of_two_copies_that_went_on_the_second_to_publish_is_refused(place, original, copy):
    add(original, "c")
    add(copy, "d")
    add(copy, "e")
    place.publish(original)

    assert "1 load of rows" in refusal(place, copy)
    assert place.sessions(original) == ["a", "b", "c"]


@both
def test_a_level_copy_may_publish_and_so_may_the_original_after_it(place, original, copy):
    place.publish(copy)
    add(original, "c")
    place.publish(original)

    assert place.sessions(original) == ["a", "b", "c"]


@both
def test_tables_with_no_position_take_their_home_and_refuse_an_older_copy(place, original, copy):
    add(original, "c")
    place.publish(original)
    place.as_the_first_release_left_it(original)

    assert "1 load of rows" in refusal(place, copy)
    add(copy, "d")
    assert "1 load of rows" in refusal(place, copy)

    add(original, "e")
    forget(original, "b")
    place.publish(original)
    assert place.sessions(original) == ["a", "c", "e"]


@both
def test_tables_with_no_position_refuse_a_copy_that_lacks_an_erasure(place, original, copy):
    forget(original, "a")
    place.publish(original)
    place.as_the_first_release_left_it(original)

    assert "would bring back 1 session" in refusal(place, copy)

    place.publish(original)


@both
def test_a_kill_before_the_home_notes_its_publishing_locks_out_only_the_copy(place, original, copy):
    add(original, "c")
    forget(original, "a")
    killed = mock.Mock(side_effect=KeyboardInterrupt)
    with (
        mock.patch("stdm.publishing.postgres.stored.save", killed),
        mock.patch.object(Trino, "sweep", killed),
        pytest.raises(KeyboardInterrupt),
    ):
        place.publish(original)
    assert place.sessions(original) == ["b", "c"]

    assert "1 load of rows and the erasure of 1 session" in refusal(place, copy)

    place.publish(original)


@both
def test_a_long_position_is_kept_whole_and_names_no_forgotten_id(place, original, copy):
    forget(original, *(f"gone-{number}" for number in range(700)))
    place.publish(original)

    assert "the erasure of 700 sessions" in refusal(place, copy)
    stored = repr(place.everything())
    assert "gone-" not in stored
    assert not any(each[:16] in stored for each in Forgotten.load(original).digests["sessions"])


@on_iceberg
def test_a_copy_that_is_overtaken_during_its_build_does_not_publish(place, original, copy):
    add(original, "c")

    with pytest.raises(UsageError, match="1 load of rows"):
        place.publish(copy, meanwhile=lambda: place.publish(original))

    assert place.sessions(original) == ["a", "b", "c"]


@on_iceberg
def test_tables_with_no_position_and_no_files_can_be_rebuilt(place, original):
    place.as_the_first_release_left_it(original)
    shutil.rmtree(place.folder)

    place.publish(original)

    assert place.sessions(original) == ["a", "b"]


@on_postgres
def test_another_home_is_refused_until_it_takes_over(place, original, tmp_path):
    other = Home(tmp_path / "other")
    add(other, "x")

    assert "holds the tables of another home" in refusal(place, other)
    place.as_the_first_release_left_it(original)
    assert "holds the tables of another home" in refusal(place, other)

    place.publish(other, takes_over=True)
    assert place.sessions(other) == ["x"]


@on_postgres
def test_a_warehouse_that_is_behind_its_lake_is_not_sent(place, original):
    forget(original, "a")

    with original.lock(), pytest.raises(StdmError, match="is behind the lake"):
        postgres.publish(Lake.open(original))


@on_postgres
def test_the_runbooks_restore_takes_over_and_keeps_an_erasure(place, built_home, tmp_path):
    restored = Home(tmp_path / "restored")
    for name in ("lake", "state"):
        shutil.copytree(built_home.root / name, restored.root / name)
    first, *others = sorted(row["session_id"] for row in query(built_home, "from fct_sessions"))
    add(built_home, "late")
    assert stdm(built_home, "forget", "--session", first, "--yes").status == 0

    refused = stdm(restored, "rebuild", "--as-of", SAMPLE_NOW)
    assert (refused.status, "would bring back 1 session" in refused.err) == (2, True), refused.err

    shutil.copy(built_home.state / "forgotten.json", restored.state)
    taken = stdm(restored, "rebuild", "--take-over", "--as-of", SAMPLE_NOW)
    assert taken.status == 0, taken.err
    assert (
        sorted(row[0] for row in place.pg.execute("select session_id from stdm.fct_sessions"))
        == others
    )
