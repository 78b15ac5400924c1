import gzip

import pytest

from stdm.sources.files import unpacking
from tests.sources import forms
from tests.sources.forms import RECORDS, ROWS, as_csv, as_json


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("last.csv", as_csv(ROWS[1:])),
        ("first.csv", as_csv(ROWS[::-1])),
        ("export.jsonl", forms.as_lines(RECORDS[1:])),
    ],
    ids=["last in csv", "first in csv", "json"],
)
def test_row_past_the_size_limit_is_refused(land_one, name, content):
    landed = land_one(content.replace("Sorry", "x" * 70_000_000), name)
    assert "limit of 32 MB" in landed.refusal


def test_json_past_the_depth_limit_is_refused(land):
    deep = "[" * 501 + "]" * 501
    files = {
        "bare.json": deep,
        "objects.json": '{"a":' * 501 + "1" + "}" * 501,
        "cell.jsonl": forms.as_lines().replace('"t1"', deep),
    }
    assert all("limit of 500 levels" in file.refusal for file in land(files).values())


def test_brackets_in_text_are_not_depth(land_one):
    content = as_json([RECORDS[0] | {"ssot__ContentText__c": "[" * 600}])
    assert land_one(content, "export.json")["content"] == ["[" * 600]


def test_archive_past_the_expansion_limit_is_refused(land, monkeypatch):
    monkeypatch.setattr(unpacking, "FREE_EXPANSION_BYTES", 1000)
    zeros = bytes(5_000_000)
    files = land({"a.csv.gz": gzip.compress(zeros), "b.zip": forms.as_zip({"b.csv": zeros})})
    assert all("limit of 500 times" in file.refusal for file in files.values())


def test_archives_past_the_nesting_limit_are_refused(land_one):
    content = as_csv().encode()
    for _ in range(4):
        content = gzip.compress(content)
    assert "more than 3 archives" in land_one(content, "export.csv.gz.gz.gz.gz").refusal
