import socket
import zipfile

import duckdb
import pytest
import yaml

from stdm.dashboards.boards import BOARDS, CHARTS, DATASETS
from tests.support import free_port, stdm


@pytest.fixture
def export(sample_home, tmp_path, monkeypatch):
    def documents(url=""):
        monkeypatch.setenv("STDM_POSTGRES_URL", url)
        result = stdm(sample_home, "superset", "export", tmp_path / "stdm.zip")
        assert result.status == 0, result.err
        assert "hunter2" not in result.err
        with zipfile.ZipFile(tmp_path / "stdm.zip") as bundle:
            return {name.removeprefix("stdm/"): bundle.read(name) for name in bundle.namelist()}

    return documents


def test_bundle_holds_everything_and_is_the_same_each_time(export):
    files = export()

    assert len(files) == 2 + len(DATASETS) + len(CHARTS) + len(BOARDS)
    assert files == export()


def test_duckdb_connection_cannot_read_the_lake(export, sample_home):
    database = yaml.safe_load(export()["databases/stdm.yaml"])
    arguments = database["extra"]["engine_params"]["connect_args"]

    with duckdb.connect(sample_home.warehouse, **arguments) as con:
        assert con.sql("from fct_turns").fetchall()
        with pytest.raises(duckdb.PermissionException):
            con.read_parquet(str(next(sample_home.lake.rglob("*.parquet")))).fetchall()


@pytest.mark.parametrize(
    "url",
    [
        "postgres://ana:hunter2@127.0.0.1:5433/bi?sslmode=require",
        "postgresql://ana@127.0.0.1:5433/bi?password=hunter2&sslmode=require&sslpassword=hunter2",
    ],
)
def test_postgres_bundle_names_the_schema_and_holds_no_password(export, url):
    files = export(url)

    uri = yaml.safe_load(files["databases/stdm.yaml"])["sqlalchemy_uri"]
    assert uri == "postgresql://ana:XXXXXXXXXX@127.0.0.1:5433/bi?sslmode=require"
    assert '"stdm".fct_turns' in yaml.safe_load(files["datasets/stdm/turns.yaml"])["sql"]
    assert b"hunter2" not in b"".join(files.values())


@pytest.mark.parametrize("url", ["password=hunter2", "postgres://ana:hunter2/x@127.0.0.1/bi"])
def test_url_that_could_leak_its_password_is_refused(sample_home, tmp_path, monkeypatch, url):
    monkeypatch.setenv("STDM_POSTGRES_URL", url)

    result = stdm(sample_home, "superset", "export", tmp_path / "stdm.zip")

    assert result.status == 2
    assert "hunter2" not in result.err


def test_taken_port_is_refused_before_anything_is_installed(sample_home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = stdm(sample_home, "superset", "--port", taken.getsockname()[1])

    assert "--port" in result.err
    assert not (sample_home.cache / "superset").exists()


def test_superset_is_not_installed_over_other_files(built_home):
    port = free_port()

    result = stdm(built_home, "superset", "--port", port, "--env", built_home.lake)

    assert result.status == 2
    assert "not by Superset" in result.err
