import csv
import gzip
from datetime import datetime, timedelta

import pytest

from tests.sources import forms
from tests.sources.forms import HEADER, RECORDS, ROWS, as_csv, as_json, soql_reply, sql_reply

PLACED = {name: {"placeInOrder": HEADER.index(name)} for name in sorted(HEADER)}
FORMS = {
    "commas.csv": as_csv(lineterminator="\n"),
    "excel.csv": as_csv().encode("utf-8-sig"),
    "excel in France.csv": as_csv(delimiter=";").encode("cp1252"),
    "excel's Unicode text.txt": as_csv(delimiter="\t").encode("utf-16"),
    "separator hint.csv": "sep=;\r\n" + as_csv(delimiter=";"),
    "pipes.CSV": as_csv(delimiter="|"),
    "all quoted [1].csv": as_csv(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "no last line break.csv": as_csv().rstrip(),
    "blank rows.csv": as_csv([[], ROWS[0], [""] * 5, ROWS[1], [], [" "]]),
    "title.csv": "Messages, June\r\n\r\n" + as_csv(),
    "title after blanks.csv": '\r\n\r\n"Messages\r\nof June",,\r\n5" screens\r\n' + as_csv(),
    "title with a stray quote.csv": '"Messages\r\n' + as_csv(),
    "mixed line ends.csv": as_csv().replace("__c\r\n", "__c\n"),
    "comma after the header.csv": as_csv(header=[*HEADER, ""]),
    "comma after each row.csv": as_csv([[*row, ""] for row in ROWS]),
    "index column.csv": as_csv([[n, *row] for n, row in enumerate(ROWS)], ["", *HEADER]),
    "joined.csv": "\ufeff" + as_csv(ROWS[:1]) + "\ufeff" + as_csv(ROWS[1:]),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "packed.zip": forms.as_zip({"a/export.csv": as_csv(), "__MACOSX/a/._export.csv": "x"}),
    "soql.json": as_json(soql_reply()),
    "sf data query.json": as_json({"status": 0, "result": soql_reply()}, indent=2),
    "powershell.json": as_json({"status": 0, "result": soql_reply()}).encode("utf-16"),
    "marked.json": as_json(soql_reply()).encode("utf-8-sig"),
    "array.json": as_json(RECORDS),
    "lines.jsonl": forms.as_lines(),
    "key case.jsonl": forms.as_lines([RECORDS[0], {k.upper(): v for k, v in RECORDS[1].items()}]),
    "query-sql.json": as_json(sql_reply()),
    "sf api request.json": as_json({"status": 0, "result": {"body": sql_reply()}}),
    "query v1.json": as_json({"data": RECORDS, "metadata": PLACED, "done": True, "rowCount": 2}),
    "query v2.json": as_json({"data": ROWS, "metadata": PLACED, "done": True, "rowCount": 2}),
    "query v3.json": as_json({"data": ROWS, "metadata": {"columns": sql_reply()["metadata"]}}),
    "text times.parquet": forms.as_parquet(),
    "typed times.parquet": forms.as_parquet(forms.TYPED_ROWS),
}


@pytest.fixture(scope="module")
def landed(land):
    return land(FORMS)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(landed, name):
    (file,) = (each for key, each in landed.items() if key.startswith(name.removesuffix(".gz")))
    forms.assert_holds_the_messages(file)


def test_workbook_keeps_every_millisecond(land):
    start = datetime.fromisoformat("2026-06-16 23:59:59.500")
    times = [start + timedelta(milliseconds=n) for n in range(1000)]
    book = forms.as_workbook(
        Notes=[["June"]], Rows=[["Title"], HEADER, *forms.messages(None, times)]
    )
    sheets = land({"book.xlsx": book})
    assert sheets["book.xlsx [Rows]"]["sent_at"] == times
    assert sheets["book.xlsx [Notes]"].source.skipped


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_may_come_late(land, encoding):
    rows = forms.messages(["x" * 1_000_000, "café"])
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    texts = {"late.csv": as_csv(rows), "late.json": as_json(soql_reply(records))}
    files = land({name: text.encode(encoding) for name, text in texts.items()})
    assert [file["content"][1] for file in files.values()] == ["café", "café"]


def test_file_that_changes_encoding_is_refused(land_one):
    early = as_csv(forms.messages(["café", "x" * 1_000_000])).encode()
    assert "UTF-8" in land_one(early + as_csv().encode("cp1252")).refusal


def test_cell_of_several_megabytes_is_kept_whole(land):
    text = 'a "line",\n' * 600_000
    rows = forms.messages([text])
    lines = forms.as_lines([dict(zip(HEADER, rows[0], strict=True))])
    files = land({"big.csv": as_csv(rows), "big.jsonl": lines})
    assert all(file["content"] == [text] for file in files.values())


def test_cells_that_look_like_csv_do_not_become_rows(land_one):
    text = "m0,t1,Input,Hello,2026-06-17T02:25:33Z\r\n" * 2000
    landed = land_one(as_csv(forms.messages([text] * 500)))
    assert landed["content_bytes"] == [len(text)] * 500


@pytest.mark.parametrize(
    "content",
    [as_csv(forms.messages(["ASCII only"])), as_csv().encode("cp1252"), "Title\r\n" + as_csv()],
    ids=["ascii", "windows", "title"],
)
def test_ordinary_csv_is_not_read_row_by_row_in_python(land_one, monkeypatch, content):
    monkeypatch.delattr("stdm.sources.files.delimited.write")
    assert land_one(content)["message_id"][0] == "m1"


@pytest.mark.parametrize(
    "content",
    [
        as_csv(forms.messages(["José", "Zoë says ~"])).encode().replace(b"~", b"\xa0"),
        as_csv(forms.messages(["Здравствуйте, где мой заказ? Жду уже неделю."])).encode("cp1251"),
        as_csv(forms.messages(["Καλημέρα σας, πού είναι η παραγγελία μου;"])).encode("cp1253"),
        as_csv(forms.messages(["注文した商品がまだ届いていません"])).encode("cp932"),
        as_csv(forms.messages(["你好我的订单现在在哪里什么时候发货"])).encode("gbk"),
    ],
    ids=["UTF-8 with a stray byte", "Russian", "Greek", "Japanese", "Chinese"],
)
def test_text_that_windows_1252_would_garble_is_refused(land_one, content):
    assert "UTF-8" in land_one(content).refusal


@pytest.mark.parametrize(
    "text",
    [
        "Größe: „süß“",
        "«\xa0Créé à l\u2019été\xa0»",
        "¿Ação? ¡Sí!",
        "“CAFÉ” é já",
        "Hyvää päivää",
        "äöüß",
    ],
)
def test_western_text_in_windows_1252_is_read(land_one, text):
    assert land_one(as_csv(forms.messages([text])).encode("cp1252"))["content"] == [text]
