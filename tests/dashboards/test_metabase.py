import ssl
import subprocess
from dataclasses import replace

import pytest

from stdm.common import duck
from stdm.dashboards.boards import BOARDS, CHARTS
from stdm.dashboards.metabase import connection, install
from tests.dashboards import metabase_mock
from tests.support import stdm

POSTGRES = "postgresql://bi:hunter2@127.0.0.1:5999/marts?sslmode=verify-full"
NAME = "Agentforce (stdm)"


@pytest.fixture
def metabase(built_home, monkeypatch):
    monkeypatch.setenv("STDM_POSTGRES_URL", POSTGRES)
    with metabase_mock.serving(monkeypatch) as served:
        yield served


@pytest.fixture
def one_board(monkeypatch):
    """The first rows of Overview, which are enough for most tests."""
    board = replace(BOARDS[0], rows=BOARDS[0].rows[1:3])
    monkeypatch.setattr(install, "BOARDS", [board])
    monkeypatch.setattr(install, "CHARTS", board.charts)
    return board


def set_up(home, metabase, *options):
    metabase.writes.clear()
    result = stdm(home, "metabase", *options)
    assert result.status == 0, result.err
    return result.err


def release(monkeypatch, charts):
    monkeypatch.setattr(install, "CHARTS", charts)
    monkeypatch.setattr(install, "BOARDS", [replace(BOARDS[0], rows=[(c,) for c in charts])])


def test_every_board_is_made_and_a_second_run_writes_nothing(built_home, metabase):
    set_up(built_home, metabase)

    assert len(metabase.objects["card"]) == len(CHARTS)
    for board in BOARDS:
        assert len(metabase.named("dashboard", board.title)["dashcards"]) == len(board.charts)
    filters = [each["name"] for each in metabase.named("dashboard", "Overview")["parameters"]]
    assert filters == ["Dates", "Agent", "Version", "Channel", "Traffic"]
    assert metabase.named("database", NAME)["details"]["ssl-mode"] == "verify-full"
    places = metabase.named("dashboard", "Overview")["dashcards"]
    assert {
        "Is all well now? (now; ignores filters)",
        "Sessions (in the chosen dates)",
        "Recent incidents (ignores Dates, Version, Channel, Traffic)",
    } <= {each["visualization_settings"].get("card.title") for each in places}
    state = (built_home.state / "metabase.json").read_text()
    assert "hunter2" not in state
    assert metabase_mock.KEY not in state

    set_up(built_home, metabase)
    assert metabase.writes == []


def test_an_upgrade_spares_what_a_user_edited(built_home, metabase, one_board, monkeypatch):
    set_up(built_home, metabase)
    metabase.named("card", "Sessions")["name"] = "Chats"
    metabase.named("card", "Error rate")["archived"] = True
    metabase.named("dashboard", "Overview")["dashcards"][0]["size_y"] = 2
    release(monkeypatch, [replace(chart, description="New") for chart in one_board.charts])

    told = set_up(built_home, metabase)

    assert metabase.named("card", "p95 TTFR")["description"].startswith("New")
    assert metabase.named("card", "Chats")["description"] != "New"
    assert metabase.named("dashboard", "Overview")["dashcards"][0]["size_y"] == 2
    for thing in ('question "Sessions"', 'question "Error rate"', 'dashboard "Overview"'):
        assert f"Left the {thing} alone" in told

    assert "alone" not in set_up(built_home, metabase, "--overwrite")
    assert metabase.named("card", "Sessions")["description"] == "New"
    assert not metabase.named("card", "Error rate")["archived"]


def test_a_chart_that_is_gone_goes_to_the_trash(built_home, metabase, one_board, monkeypatch):
    set_up(built_home, metabase)
    release(monkeypatch, one_board.charts[:-1])
    set_up(built_home, metabase)
    assert metabase.named("card", one_board.charts[-1].title)["archived"]


def test_a_new_password_updates_only_the_connection(built_home, metabase, one_board, monkeypatch):
    assert "only read" in set_up(built_home, metabase)
    monkeypatch.setenv("STDM_METABASE_POSTGRES_URL", POSTGRES.replace("hunter2", "n%40w"))
    set_up(built_home, metabase)
    assert metabase.writes == [("PUT", "/api/database/1")]
    assert metabase.named("database", NAME)["details"]["password"] == "n@w"


@pytest.mark.parametrize("writes", [0, 5, 11])
def test_a_run_that_was_cut_off_is_taken_up(built_home, metabase, one_board, writes):
    metabase.writes_left = writes
    failed = stdm(built_home, "metabase")
    assert failed.status == 1
    assert "hunter2" not in failed.err

    metabase.writes_left = None
    assert "alone" not in set_up(built_home, metabase)
    assert len(metabase.named("dashboard", "Overview")["dashcards"]) == len(one_board.charts)
    assert len(metabase.objects["card"]) == len(one_board.charts)


def test_a_lost_record_makes_no_duplicates(built_home, metabase, one_board):
    set_up(built_home, metabase)
    (built_home.state / "metabase.json").unlink()
    set_up(built_home, metabase)
    assert metabase.writes == []


def test_ids_are_not_trusted_in_a_reinstalled_metabase(built_home, metabase, one_board):
    set_up(built_home, metabase)
    theirs = metabase.named("database", NAME) | {"name": "Payroll", "created_at": "later"}
    metabase.reinstall()
    metabase.objects["database"][next(metabase.ids)] = theirs

    set_up(built_home, metabase, "--overwrite")

    assert [each["name"] for each in metabase.objects["database"].values()] == ["Payroll", NAME]


def test_an_org_with_only_test_traffic_opens_on_it(built_home, metabase, one_board):
    with duck.connect(built_home.warehouse) as con:
        con.execute("update fct_sessions set is_test = true")
    set_up(built_home, metabase)
    assert metabase.named("dashboard", "Overview")["parameters"][-1]["default"] == ["Test"]


def test_tables_that_metabase_never_finds_are_explained(built_home, metabase, monkeypatch):
    metabase.can_scan = False
    monkeypatch.setattr(connection, "SCAN_SECONDS", 0.05)
    assert "has not found stdm.fct_sessions" in stdm(built_home, "metabase").err


@pytest.mark.parametrize(
    ("variable", "value", "status"),
    [
        ("STDM_METABASE_API_KEY", "mb_wrong", 1),
        ("STDM_METABASE_API_KEY", "", 2),
        ("STDM_METABASE_URL", "ftp://127.0.0.1", 2),
        ("STDM_POSTGRES_URL", "", 2),
        ("STDM_POSTGRES_URL", "postgresql:///marts", 2),
    ],
)
def test_a_wrong_variable_is_named(built_home, metabase, monkeypatch, variable, value, status):
    monkeypatch.setenv(variable, value)
    result = stdm(built_home, "metabase")
    assert (result.status, metabase.writes) == (status, [])
    assert variable in result.err


def test_only_a_trusted_certificate_gets_the_key(built_home, one_board, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey rsa -nodes -subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("STDM_POSTGRES_URL", POSTGRES)

    with metabase_mock.serving(monkeypatch, tls) as metabase:
        assert "is not trusted" in stdm(built_home, "metabase").err
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        set_up(built_home, metabase)
