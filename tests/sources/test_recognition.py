import pytest

from stdm.catalog import TABLES, Layer
from stdm.catalog.recognise import recognise
from stdm.sample.files import write_report
from tests.sources import forms
from tests.support import shared

SPELLINGS = {
    "dmo": lambda column: column.dmo,
    "dlo": lambda column: column.dlo,
    "capitals": lambda column: column.dmo.upper(),
    "standard": lambda column: column.dmo.removeprefix("ssot__"),
    "std": lambda column: column.dmo.replace("ssot__", "std__"),
    "data space": lambda column: column.dmo.replace("ssot__", "emea_"),
    "data space in two words": lambda column: column.dmo.replace("ssot__", "emea_sales__"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_headers_alone_tell_the_table_and_its_columns(table, spelling):
    match = recognise([SPELLINGS[spelling](column) for column in table.columns], "export (3).csv")
    assert match.table is table
    assert match.positions == {column.name: at for at, column in enumerate(table.columns)}
    assert (match.layer is Layer.DLO) == (spelling == "dlo" and table.standard is None)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_table_is_known_without_any_one_of_its_columns(table):
    for absent in table.columns:
        headers = [column.dmo for column in table.columns if column is not absent]
        assert recognise(headers, "export.csv").table is table


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_required_columns_are_enough(table):
    headers = [column.dmo for column in table.columns if column.is_required]
    assert recognise(headers, "export.csv").table is table


def test_folder_named_after_an_object_hides_nothing(land):
    name = "ssot__AiAgentInteractionMessage__dlm/2026/part-0001.csv"
    forms.assert_holds_the_messages(land({name: forms.as_csv()})[name])


def test_files_that_are_not_ours_are_skipped(land):
    files = {
        "prices.csv": "id,name,price\n1,Tea,2\n",
        "ssot__Account__dlm.csv": "ssot__Id__c,ssot__Name__c\n1,Acme\n",
        "AiAgentSession notes.txt": "Exported on Monday\n",
        "package.json": '{"name": "x", "data": {"a": 1}}',
        "numbers.json": '{"data": [[1, 2]], "metadata": {"unit": "m"}}',
        "tsconfig.json": "{ // a comment\n}",
        "logo.png": b"\x89PNG\0",
        "binary.csv": bytes(range(256)) * 9,
    }
    landed = land(files | {".DS_Store": "x", "~$book.xlsx": "x", "big.csv.crdownload": "x"})
    assert {name for name, file in landed.items() if file.source.skipped} == set(files)
    assert len(landed) == len(files)


def test_unknown_column_is_kept(land_one):
    content = forms.as_csv([[*row, "42"] for row in forms.ROWS], [*forms.HEADER, "Score__c"])
    assert land_one(content)["x_score__c"] == ["42", "42"]


def test_repeated_header_is_refused(land_one):
    content = forms.as_csv([[*row, "t1"] for row in forms.ROWS], [*forms.HEADER, "ssot__Id__c"])
    assert "more than one column named ssot__Id__c" in land_one(content).refusal


def test_real_org_replies_are_read(land):
    files = land({path.name: path.read_bytes() for path in shared("data/dev-org").iterdir()})
    assert {f"{file.source.table}.json" for file in files.values()} == set(files)
    assert len(files["sessions.json"].rows) == len(files["steps.json"].rows) == 2


@pytest.mark.parametrize("table", [t for t in TABLES.values() if t.is_core], ids=lambda t: t.name)
def test_headers_in_words_tell_the_table_and_its_columns(table, tmp_path):
    headers = write_report(table, [], tmp_path / "report.csv").read_text().strip().split(",")
    match = recognise(headers, "report1730000000.csv")
    assert match.table is table
    assert match.positions == {column.name: at for at, column in enumerate(table.columns)}


def test_a_label_may_begin_with_its_table():
    match = recognise(["AI Agent Session: Id", "AI Agent Session: Start Timestamp"])
    assert (match.table.name, match.positions) == ("sessions", {"session_id": 0, "started_at": 1})


def test_labels_that_fit_no_table_are_named_as_the_cause(land_one):
    assert "headers are labels" in land_one("AI Agent Name,Record Count\nA,3\n").source.skipped
