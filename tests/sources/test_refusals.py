import gzip
import re

import pytest

from stdm.common.errors import DataRefusedError, UsageError
from stdm.lake.manifest import Verdict
from tests.sources import forms
from tests.sources.forms import HEADER, RECORDS, ROWS, SECRET, as_csv, as_json, messages
from tests.support import deliver, lake_rows

WHOLE = {
    "csv": as_csv().encode(),
    "json": as_json({"status": 0, "result": forms.soql_reply()}).encode(),
    "array.json": as_json(RECORDS).encode(),
    "sql.json": as_json(forms.sql_reply()).encode(),
    "jsonl": forms.as_lines().encode(),
    "parquet": forms.as_parquet(),
    "csv.gz": gzip.compress(as_csv().encode()),
    "zip": forms.as_zip({"export.csv": as_csv()}),
    "xlsx": forms.as_workbook(Rows=[HEADER, *ROWS]),
}
BROKEN = {
    "empty.csv": ("", "empty"),
    "blank.json": (" \n", "empty"),
    "empty.parquet": ("", "empty"),
    "empty.csv.gz": ("", "empty"),
    "part of NOT_SET.csv": ("Id__c,VariableText__c\ns1,NOT_S", "cut short"),
    "short row.csv": (as_csv([ROWS[0][:4], ROWS[1]]), "line 3 has 4 cells"),
    "long row.csv": (as_csv([[*ROWS[1], SECRET]]), "line 2 has 6 cells"),
    "stray quote.csv": (as_csv().replace('""order""', '"order"'), "stray quote"),
    "malformed.jsonl": (forms.as_lines().replace('"I am', "I am"), "not valid JSON"),
    "soql page.json": (as_json(forms.soql_reply(totalSize=900)), "2 rows of the 900"),
    "soql not done.json": (as_json(forms.soql_reply(done=False)), "one page"),
    "sql page.json": (as_json(forms.sql_reply(rowCount=3)), "2 rows of the 3"),
    "sql running.json": (as_json(forms.sql_reply(completionStatus="Running")), "one page"),
    "sql without schema.json": (as_json({"data": ROWS, "returnedRows": 2}), "names no columns"),
    "pages.jsonl": (forms.as_lines([forms.soql_reply()] * 2), "several replies"),
    "api error.json": ('[{"errorCode": "BAD_REQUEST", "message": "x"}]', "error from Salesforce"),
    "cli error.json": ('{"status": 1, "exitCode": 1, "message": "x"}', "failed sf command"),
    "old.xls": ("x", "Save it as .xlsx"),
    "not a workbook.xlsx": (forms.as_zip({"a.txt": "x"}), "not a workbook"),
}


@pytest.mark.parametrize("suffix", WHOLE)
def test_file_cut_inside_a_row_is_refused(land, suffix):
    whole = WHOLE[suffix]
    cuts = {*range(15, len(whole), len(whole) // 12), *range(len(whole) - 12, len(whole))}
    if suffix in ("csv", "jsonl"):
        # Nothing can tell a file that lost whole rows from a shorter export.
        cuts = {cut for cut in cuts if not {*whole[cut - 1 : cut + 1]} & {*b"\r\n"}}
    files = land({f"export {cut}.{suffix}": whole[:cut] for cut in cuts})
    refusals = {name: file.refusal for name, file in files.items()}
    assert {name: cause for name, cause in refusals.items() if "cut short" not in cause} == {}
    assert SECRET not in str(refusals)


def test_parquet_damaged_inside_is_refused(land):
    whole = forms.as_parquet()
    files = land({f"{at}.parquet": whole[:at] + b"\xff" * 60 + whole[at + 60 :] for at in (4, 200)})
    assert all("damaged" in file.refusal for file in files.values())


@pytest.fixture(scope="module")
def broken(land):
    return land({name: content for name, (content, _) in BROKEN.items()})


@pytest.mark.parametrize("name", BROKEN)
def test_refusal_names_its_cause_and_quotes_no_text(broken, name):
    refusal = broken[name.removesuffix(".gz")].refusal
    assert BROKEN[name][1] in refusal
    assert SECRET not in refusal


def test_missing_path_is_a_wrong_call(home, tmp_path):
    with pytest.raises(UsageError, match=r"nowhere\.csv does not exist"):
        deliver(home, tmp_path / "nowhere.csv")


def test_missing_required_column_is_named(home, tmp_path):
    path = tmp_path / "export.csv"
    path.write_bytes(as_csv([row[:-1] for row in ROWS], HEADER[:-1]).encode())
    with pytest.raises(DataRefusedError, match=f"export.csv: .* has no {HEADER[-1]}"):
        deliver(home, path)


def with_bad_times(folder, bad):
    times = [ROWS[0][-1]] * 100
    times[40 : 40 + bad] = [SECRET] * bad
    (folder / "export.csv").write_bytes(as_csv(messages(times=times)).encode())
    return folder / "export.csv"


def test_one_unreadable_row_in_a_hundred_is_set_aside(home, tmp_path):
    (delivery,) = deliver(home, with_bad_times(tmp_path, 1))
    (warning,) = delivery.messages(Verdict.WARNED)
    assert re.search(f"export.csv: .*{HEADER[-1]} is not a time .* data row 41", warning)
    assert len(lake_rows(home, "messages")) == 99


def test_two_unreadable_rows_in_a_hundred_refuse_the_file(home, tmp_path):
    with pytest.raises(DataRefusedError, match="2 of 100 rows") as refused:
        deliver(home, with_bad_times(tmp_path, 2))
    assert SECRET not in str(refused.value)
    assert lake_rows(home, "messages") == []
