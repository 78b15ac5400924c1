import csv
import io
import subprocess
import sys

import pytest

from tests.support import SAMPLE, stdm


def test_json_is_one_array_of_objects(sample_home):
    with (SAMPLE / "ssot__AiAgentSession__dlm.csv").open(newline="", encoding="utf-8") as file:
        sessions = len(list(csv.DictReader(file)))
    query = (
        "select count(*) as n, 1.5 as n, date '2026-01-02' as day, null as gap from fct_sessions"
    )
    assert stdm(sample_home, "sql", query, "--format", "json").json() == [
        {"n": sessions, "n_1": 1.5, "day": "2026-01-02", "gap": None}
    ]
    assert stdm(sample_home, "sql", "select 1 where false", "--format", "json").json() == []


def test_csv_keeps_formulas_as_text_and_negative_numbers_as_numbers(sample_home):
    query = """select '=1+1' as "@a", '+x', '-x', '@x', -5, -0.25, -1e-9, 'a,"b"'"""
    header, row = csv.reader(io.StringIO(stdm(sample_home, "sql", query, "--format", "csv").out))
    assert header[0] == "'@a"
    assert row == ["'=1+1", "'+x", "'-x", "'@x", "-5", "-0.25", "-1e-09", 'a,"b"']


def test_a_table_shows_terminal_escapes_as_text(sample_home):
    assert "\\x1b[2J" in stdm(sample_home, "sql", "select chr(27) || '[2J' as cell").out


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("delete from fct_turns", "only reads"),
        ("copy fct_turns to 'turns.csv'", "only reads"),
        ("create table mine as select 1", "read-only"),
        ("select * from fct_turn", "fct_turn"),
        (" ", "empty"),
    ],
)
def test_a_wrong_query_is_a_wrong_call(sample_home, query, message):
    result = stdm(sample_home, "sql", query)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("arguments", [["sql", "-"], ["status"], ["deliveries"]])
def test_reading_imports_nothing_heavy(sample_home, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "stdm", *arguments]
    done = subprocess.run(
        [*command, "--home", sample_home.root], input="select 1", capture_output=True, text=True
    )
    assert done.returncode == 0
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"dagster", "dbt", "great_expectations", "pandas"}
