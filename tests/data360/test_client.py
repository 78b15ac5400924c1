import html
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from stdm.home.settings import Org
from stdm.sources.data360 import paging, retries
from stdm.sources.data360.client import (
    ForbiddenError,
    MissingTableError,
    NotFoundError,
    OrgError,
    connect,
)
from tests.standin import SURVIVABLE, Fault, Reply, hyper, refusal

SESSIONS = "ssot__AiAgentSession__dlm"
SQL = f'SELECT "ssot__Id__c", "ssot__VariableText__c", "ssot__StartTimestamp__c" FROM "{SESSIONS}"'
NOON = datetime(2026, 10, 5, 12, tzinfo=UTC)
TEXT = '{"said": "<b>it\'s</b> &amp; \\ é"}\nsecond line'
ROWS = [[f"s{n}", TEXT, NOON + timedelta(seconds=n, milliseconds=410)] for n in range(20)]
NOT_ABOUT_DOWNLOADS = {
    Fault.MISSING_TABLE_400,
    Fault.MISSING_TABLE_500,
    Fault.NUMBERS_AS_TEXT,
    Fault.MIXED_NAMES,
    Fault.MAPPING_404,
    Fault.FORBIDDEN_METADATA,
    Fault.LATE_CHILDREN,
    Fault.LATE_SESSION_ENDS,
}
IN_TRANSIT = sorted(SURVIVABLE - NOT_ABOUT_DOWNLOADS, key=str)


@pytest.fixture
def client(org):
    columns = ("session_id", "variables", "started_at")
    org.load({"sessions": [dict(zip(columns, row, strict=True)) for row in ROWS]})
    with connect(Org()) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(retries, "pause", seconds.append)
    return seconds


def rows_in(path, download):
    undo = html.unescape if download.is_escaped else str
    return [
        [key, undo(text), datetime.fromisoformat(time.replace(" UTC", "Z"))]
        for line in path.read_bytes().splitlines()
        for key, text, time in json.loads(line)
    ]


@pytest.mark.parametrize("faults", [[], *([each] for each in IN_TRANSIT), IN_TRANSIT], ids=str)
def test_every_row_arrives_once_despite(org, client, tmp_path, faults):
    org.faults = faults
    download = client.download(SQL, tmp_path / "rows")
    assert rows_in(tmp_path / "rows", download) == ROWS
    assert download.row_count == 20
    assert download.columns == ["ssot__Id__c", "ssot__VariableText__c", "ssot__StartTimestamp__c"]
    assert download.is_escaped == (Fault.ENTITY_ESCAPING in faults)
    assert org.fired == set(faults)


def test_each_page_is_one_line(org, client, tmp_path):
    org.faults = {Fault.SHORT_PAGES}
    client.download(SQL, tmp_path / "rows")
    lines = (tmp_path / "rows").read_bytes().splitlines()
    assert [len(json.loads(line)) for line in lines] == [7, 7, 6]


def test_empty_result_has_columns_and_an_empty_file(client, tmp_path):
    download = client.download(f"{SQL} LIMIT 0", tmp_path / "rows")
    assert (len(download.columns), download.row_count) == (3, 0)
    assert (tmp_path / "rows").read_bytes() == b""


@pytest.mark.parametrize("faults", [set(), {Fault.ENTITY_ESCAPING}])
def test_query_gives_text_as_stored_and_probes_once(org, client, faults):
    org.faults = faults
    assert [client.query(SQL).rows[0][1] for _ in range(2)] == [TEXT, TEXT]
    assert len(org.statements) == 3


def test_rows_processed_includes_a_query_that_had_to_be_repeated(org, client):
    org.faults = {Fault.EXPIRED_RESULT}
    client.query(f'SELECT "ssot__Id__c" FROM "{SESSIONS}"')
    assert client.rows_processed == 40


def test_result_that_stays_short_is_an_error_and_leaves_no_file(org, client, tmp_path):
    org.faults = {Fault.SHORT_PAGES}
    org.script("/rows", *[Reply({"data": [], "returnedRows": 0})] * 10)
    with pytest.raises(OrgError, match="stopped after 7 of 20 rows"):
        client.download(SQL, tmp_path / "rows")
    assert not (tmp_path / "rows").exists()


def test_more_rows_than_the_final_count_are_an_error(org, client):
    status = {"queryId": "q", "completionStatus": "Finished", "rowCount": "1"}
    org.script("/query-sql", *[Reply({"data": [[1], [2]], "status": status})] * 10)
    with pytest.raises(OrgError, match="sent 2 rows but counted 1"):
        client.query(SQL)


def test_query_that_never_finishes_is_given_up(org, client, monkeypatch):
    monkeypatch.setattr(paging, "POLLS", 3)
    org.faults = {Fault.RUNNING_WITH_ROWS}
    org.script("/q0", *[Reply({"completionStatus": "Running"})] * 3)
    with pytest.raises(OrgError, match="still running"):
        client.query(SQL)


@pytest.mark.parametrize(
    ("fault", "sql", "error", "words"),
    [
        (Fault.MISSING_TABLE_400, 'SELECT 1 FROM "Gone__dlm"', MissingTableError, "Gone__dlm"),
        (Fault.MISSING_TABLE_500, 'SELECT 1 FROM "Gone__dlm"', MissingTableError, "Gone__dlm"),
        (Fault.SPENT_ALLOCATION, SQL, OrgError, "24 hours are spent"),
    ],
)
def test_what_cannot_succeed_is_not_retried(org, client, waits, fault, sql, error, words):
    org.faults = {fault}
    with pytest.raises(error, match=words):
        client.query(sql)
    assert (waits, org.fired) == ([], {fault})


def test_missing_column_is_not_a_missing_table(org, client, waits):
    org.script("/query-sql", refusal(500, "BAD_REQUEST", 'column "x__c" does not exist'))
    with pytest.raises(OrgError, match="x__c") as raised:
        client.query(SQL)
    assert not isinstance(raised.value, MissingTableError)
    assert waits == []


@pytest.mark.parametrize("reply", [Reply(b"", None), Reply(b"<html>"), Reply(b"", 502)])
def test_passing_failure_is_retried(org, client, reply):
    org.script("/query-sql", reply, reply)
    assert client.query("SELECT 7").rows == [[7]]


def test_waits_double_and_then_the_client_gives_up(org, client, waits):
    org.script("/query-sql", *[refusal(503, "SERVER_UNAVAILABLE", "Down")] * 20)
    with pytest.raises(OrgError, match=r"503.*Run again later"):
        client.query(SQL)
    for wait, longest in zip(waits, [1, 2, 4, 8, 16, 32], strict=True):
        assert longest / 2 <= wait <= longest


def test_retry_after_is_honoured_as_seconds_or_a_date_within_reason(org, client, waits):
    in_a_minute = format_datetime(datetime.now(UTC) + timedelta(minutes=1), usegmt=True)
    for value in ("40", in_a_minute, "86400"):
        org.script("/query-sql", refusal(429, "BUSY", "Slow down", {"Retry-After": value}))
    client.query("SELECT 7")
    assert waits == [40, pytest.approx(60, abs=10), 300]


def test_entities_come_from_every_page(client):
    ends = ("Session", "SessionParticipant", "Interaction", "InteractionMessage", "InteractionStep")
    assert sorted(client.entities("DataLakeObject")) == sorted(f"AiAgent{e}__dll" for e in ends)


def test_entities_whose_pages_go_round_in_a_circle_are_unknown(org, client):
    org.script("/metadata-entities", *[Reply({"metadata": [], "nextBatchId": "again"})] * 2)
    assert client.entities("DataModelObject") is None


def test_forbidden_metadata_leaves_entities_unknown(org, client):
    org.faults = {Fault.FORBIDDEN_METADATA}
    assert client.entities("DataModelObject") is None
    with pytest.raises(ForbiddenError, match="permission set"):
        client.get("/ssot/data-spaces")


def test_absent_mapping_is_not_found(org, client):
    path = "/ssot/data-model-object-mappings"
    [mapping] = client.get(path, dmoDeveloperName=SESSIONS)["objectSourceTargetMaps"]
    assert mapping["sourceEntityDeveloperName"] == "AiAgentSession__dll"
    org.faults = {Fault.MAPPING_404}
    with pytest.raises(NotFoundError):
        client.get(path, dmoDeveloperName=SESSIONS)


def test_tables_are_seen_only_from_their_data_space(start_org):
    start_org(naming="space")
    sql = 'SELECT "emea_Id__c" FROM "emea_AiAgentSession__dlm"'
    with connect(Org(data_space="emea")) as client:
        assert client.query(sql).columns == ["emea_Id__c"]
    with connect(Org()) as client, pytest.raises(MissingTableError, match="data_space"):
        client.query(sql)


def test_mixed_names_give_each_family_a_table(start_org):
    start_org(faults={Fault.MIXED_NAMES})
    with connect(Org()) as client:
        names = set(client.entities("DataModelObject"))
    assert names > {
        SESSIONS,
        "ssot__AIAgentSessionParticipant__dlm",
        "std__AiAgentInteractionDmo__dlm",
    }


def test_late_rows_appear_when_the_org_catches_up(start_org):
    org = start_org(faults={Fault.LATE_CHILDREN, Fault.LATE_SESSION_ENDS, Fault.NUMBERS_AS_TEXT})
    steps = [{"step_id": f"step{n}"} for n in range(10)]
    org.load({"sessions": [{"session_id": "s", "ended_at": NOON}], "steps": steps})
    sql = (
        'SELECT COUNT(*), COUNT("ssot__EndTimestamp__c"), '
        f'(SELECT COUNT(*) FROM "ssot__AiAgentInteractionStep__dlm") FROM "{SESSIONS}"'
    )
    with connect(Org()) as client:
        assert client.query(sql).rows == [["1", "0", "8"]]
        org.catch_up()
        assert client.query(sql).rows == [["1", "1", "10"]]


def test_hyper_accepts_the_probe_and_rejects_what_only_duckdb_knows(org, client, tmp_path):
    client.download(SQL, tmp_path / "rows")
    client.query("SELECT list_sum([1, 2])")
    with pytest.raises(MissingTableError):
        client.query('SELECT 1 FROM "Gone__dlm"')
    [rejected] = hyper.rejected(org)
    assert "list_sum" in rejected
