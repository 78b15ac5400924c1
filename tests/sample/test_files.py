import csv
import json
from datetime import UTC, datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from stdm.catalog import TABLES, Layer
from stdm.sample import SMALL_RECIPE, generate, write, write_table

COMMITTED = Path(__file__).parents[2] / "data" / "sample"
MESSAGES = TABLES["messages"]
TEXT = 'Two lines,\nwith "quotes" 😕'
SENT_AT = datetime(2026, 3, 9, 7, 5, 3, 40_000, tzinfo=UTC)
MESSAGE = {"message_id": "m1", "content": TEXT, "sent_at": SENT_AT}


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return json.loads(path.read_bytes())["result"]["records"]


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_parquet(path):
    return pq.read_table(path).to_pylist()


READERS = {"csv": read_csv, "json": read_json, "jsonl": read_jsonl, "parquet": read_parquet}


@pytest.mark.parametrize("format", READERS)
def test_text_and_times_survive_each_format(tmp_path, format):
    path = write_table(MESSAGES, [MESSAGE], tmp_path / f"messages.{format}")

    [record] = READERS[format](path)

    sent_at = SENT_AT if format == "parquet" else "2026-03-09T07:05:03.040+0000"
    assert record["ssot__ContentText__c"] == TEXT
    assert record["ssot__MessageSentTimestamp__c"] == sent_at
    assert not record["MessageEndTimestamp__c"]


@pytest.mark.parametrize("format", READERS)
def test_table_without_rows_is_still_a_valid_file(tmp_path, format):
    assert READERS[format](write_table(MESSAGES, [], tmp_path / f"messages.{format}")) == []


def test_json_envelope_counts_its_records(tmp_path):
    reply = json.loads(write_table(MESSAGES, [MESSAGE] * 3, tmp_path / "m.json").read_bytes())

    assert (reply["status"], reply["result"]["totalSize"], reply["result"]["done"]) == (0, 3, True)


def test_long_parquet_table_is_written_in_groups_and_loses_no_row(tmp_path):
    ids = [str(number) for number in range(10_001)]

    path = write_table(MESSAGES, ({"message_id": each} for each in ids), tmp_path / "m.parquet")

    assert pq.read_metadata(path).num_row_groups == 2
    assert pq.read_table(path)["ssot__Id__c"].to_pylist() == ids


def test_column_can_be_left_out(tmp_path):
    [record] = read_csv(write_table(MESSAGES, [MESSAGE], tmp_path / "m.csv", without=["content"]))

    assert "ssot__ContentText__c" not in record


def test_dlo_export_has_the_dlos_file_and_column_names(tmp_path, week):
    paths = write(week[:3], tmp_path, layer=Layer.DLO)

    assert paths["sessions"] == tmp_path / "AiAgentSession__dll.csv"
    assert [row["id__c"] for row in read_csv(paths["sessions"])] == [c.plan.id for c in week[:3]]


def test_standard_export_keeps_dmo_names_where_there_is_no_standard_one(tmp_path, week):
    paths = write(week[:20], tmp_path, layer=Layer.STANDARD)

    assert paths["requests"].name == "GenAiGatewayRequest_std__dlm.csv"
    assert "TotalTokenCount__c" in read_csv(paths["requests"])[0]
    assert paths["sessions"].name == "ssot__AiAgentSession__dlm.csv"
    assert "ssot__Id__c" in read_csv(paths["sessions"])[0]


def test_unknown_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Use one of: csv, parquet, json, jsonl"):
        write_table(MESSAGES, [], tmp_path / "m.xml")


def test_committed_sample_is_what_the_generator_gives(tmp_path):
    write(generate(SMALL_RECIPE), tmp_path)

    # Read as text, since Git may have changed the line endings.
    committed, fresh = (
        {path.name: path.read_text("utf-8") for path in folder.glob("*.csv")}
        for folder in (COMMITTED, tmp_path)
    )

    stale = [name for name in committed | fresh if committed.get(name) != fresh.get(name)]
    assert not stale, "Run: python -m stdm.sample data/sample"
    assert sum(map(len, committed.values())) < 1_500_000
