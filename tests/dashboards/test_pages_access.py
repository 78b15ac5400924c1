"""Who is served by `stdm open`, and what it never does."""

import re
import signal

import httpx
import pytest

from tests.dashboards.pages_support import TOKEN, serving, stranger, visitor
from tests.support import query, stdm

PATHS = ["/", "/errors", "/sessions?text=order", "/deliveries", "/static/pages.js", "/nowhere"]


@pytest.fixture(scope="module")
def conversation(sample_home):
    [row] = query(sample_home, "select min(session_id) as id from fct_errors")
    return f"/sessions/{row['id']}"


def test_nothing_is_served_without_the_token(sample_home, conversation):
    client = stranger(sample_home)
    guesses = [{}, {"token": ""}, {"token": TOKEN[:-1]}, {"token": "é"}]

    answers = [client.get(p, params=g or None) for p in [*PATHS, conversation] for g in guesses]
    answers.append(client.get("/", headers={"cookie": "stdm-token-8411=guess"}))

    assert {answer.status_code for answer in answers} == {403}
    assert len({answer.text for answer in answers}) == 1
    assert not client.cookies


@pytest.mark.parametrize(
    "host", ["example.com", "127.0.0.1.example.com:8411", "localhost:8411@example.com", ""]
)
def test_nothing_is_served_under_another_host_name(sample_home, conversation, host):
    client = visitor(sample_home)

    for path in [*PATHS, conversation]:
        answer = client.get(path, params={"token": TOKEN}, headers={"host": host})
        assert (answer.status_code, answer.text) == (
            403,
            "Open this page at 127.0.0.1 or localhost.",
        )


def test_after_one_visit_a_cookie_that_scripts_cannot_read_stands_for_the_token(sample_home):
    client = stranger(sample_home)

    first = client.get("/incidents", params={"token": TOKEN})

    assert "HttpOnly" in first.headers["set-cookie"]
    assert TOKEN not in first.text
    assert client.get("/incidents", headers={"host": "localhost:9000"}).status_code == 200
    assert client.get("/incidents", params={"token": "wrong"}).status_code == 403


def test_the_token_on_the_browsers_command_line_works_once(sample_home):
    client, address = stranger(sample_home), "/incidents?token=the-single-use-token"

    assert [client.get(each).status_code for each in (address, "/incidents")] == [200, 200]
    client.cookies.clear()
    assert client.get(address).status_code == 403


def test_a_conversation_is_not_stored_or_framed_and_can_run_only_our_script(
    sample_home, conversation
):
    headers = visitor(sample_home).get(conversation).headers
    policy = dict(each.split(" ", 1) for each in headers["content-security-policy"].split("; "))

    assert policy["script-src"] == "'self'"
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")


def test_no_request_changes_the_home(built_home, conversation):
    def files():
        return {path: path.stat().st_mtime_ns for path in built_home.root.rglob("*")}

    client, before = visitor(built_home), files()

    for path in [*PATHS[:-1], conversation]:
        assert client.get(path).status_code == 200
        assert {client.request(m, path).status_code for m in ("POST", "PUT", "DELETE")} == {405}

    assert files() == before


def test_a_page_that_fails_quotes_nothing_in_the_log(sample_home, monkeypatch, caplog):
    def fail(con, lake, wanted, *_, **__):
        raise ValueError(wanted.text)

    monkeypatch.setattr("stdm.troubleshoot.search.find", fail)

    page = visitor(sample_home).get("/sessions?text=my+card+number")

    assert page.status_code == 500
    assert "ValueError" in caplog.text
    assert "card" not in "".join(
        r.getMessage() for r in caplog.records if r.name.startswith("stdm")
    )


def test_the_command_prints_its_address_logs_no_request_and_stops_cleanly(sample_home):
    with serving(sample_home, "errors?period=all") as (server, address):
        page = httpx.get(server.stdout.readline().strip() + "&agent=Secret_Name", trust_env=False)
        server.send_signal(signal.SIGINT)
        output = "".join(server.communicate())

    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", address)
    assert "<h1>Errors</h1>" in page.text
    assert (server.returncode, output.splitlines()[1:]) == (0, ["Stopped."])


def test_the_command_refuses_a_page_or_a_home_that_is_not_there(sample_home, home):
    no_page, no_home = stdm(sample_home, "open", "eror"), stdm(home, "open")

    assert (no_page.status, no_home.status) == (2, 2)
    assert "overview, latency, errors" in no_page.err
    assert "Nothing has been loaded" in no_home.err
